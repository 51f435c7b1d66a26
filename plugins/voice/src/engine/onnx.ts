import {readFileSync} from 'node:fs';
import {decodeText} from 'hermes/shared';

/** The part of onnxruntime-node that is used. It is fetched on first use, so its own types are not at hand. */
export interface Tensor {
  data: Float32Array;
  dims: number[];
}

export interface Session {
  inputNames: string[];
  outputNames: string[];
  run(inputs: Record<string, Tensor>, outputs: string[]): Promise<Record<string, Tensor>>;
}

export interface Onnx {
  Tensor: new (type: string, data: ArrayLike<number | bigint>, dims: number[]) => Tensor;
  InferenceSession: {create(path: string, options: object): Promise<Session>};
}

/** Idle threads would otherwise spin, and take the processor from the chat and from a local language model. */
const OPTIONS = {logSeverityLevel: 3, extra: {session: {intra_op: {allow_spinning: '0'}}}};

export const openSession = (onnx: Onnx, path: string) => onnx.InferenceSession.create(path, OPTIONS);

export const integers = (onnx: Onnx, values: number[], dims = [1, values.length]) =>
  new onnx.Tensor('int64', BigInt64Array.from(values, BigInt), dims);

export const readJson = <T>(path: string): T => JSON.parse(decodeText(readFileSync(path)));
