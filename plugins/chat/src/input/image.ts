import {type Image, UsageError} from 'hermes/kit';
import {formatBytes, imageFrom, MAX_IMAGE_BYTES} from 'hermes/shared';

/** Undefined when the bytes are no image. */
export function checkedImage(bytes: Buffer, name: string): Image | undefined {
  const image = imageFrom(bytes);
  if (!image || bytes.length <= MAX_IMAGE_BYTES) return image;
  throw new UsageError('input_too_large', `${name} is larger than ${formatBytes(MAX_IMAGE_BYTES)}.`, {
    suggestion: 'Scale the image down.',
  });
}
