import {type Image, UsageError} from 'hermes/kit';
import {imageFrom, MAX_IMAGE_BYTES} from 'hermes/shared';

/** Undefined when the bytes are no image. */
export function checkedImage(bytes: Buffer, name: string): Image | undefined {
  const image = imageFrom(bytes);
  if (!image || bytes.length <= MAX_IMAGE_BYTES) return image;
  throw new UsageError('input_too_large', `${name} is larger than ${(MAX_IMAGE_BYTES / 1e6).toFixed(1)} MB.`, {
    suggestion: 'Scale the image down.',
  });
}
