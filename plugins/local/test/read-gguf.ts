const half = (bits) =>
  (bits & 0x8000 ? -1 : 1) *
  (bits & 0x7c00 ? (1024 + (bits & 1023)) * 2 ** (((bits >> 10) & 31) - 25) : (bits & 1023) * 2 ** -24);

/** The number at `index` of data that is stored as one of ggml's types. */
export function numberAt(type, data, index) {
  if (type === 0) return data.readFloatLE(index * 4);
  const [block, place] = [Math.floor(index / 32) * (type === 8 ? 34 : 18), index % 32];
  const scale = half(data.readUInt16LE(block));
  if (type === 8) return scale * data.readInt8(block + 2 + place);
  return scale * (((data[block + 2 + (place % 16)] >> (place < 16 ? 0 : 4)) & 15) - 8);
}

/** A reader that shares no code with the writer. */
export function readGguf(bytes) {
  let at = 8;
  const take = (length) => {
    at += length;
    return bytes.subarray(at - length, at);
  };
  const uint32 = () => take(4).readUInt32LE();
  const uint64 = () => Number(take(8).readBigUInt64LE());
  const string = () => take(uint64()).toString();
  const times = (length, read) => Array.from({length}, () => read());
  const readers = {
    4: uint32,
    5: uint32,
    6: () => take(4).readFloatLE(),
    7: () => take(1)[0] === 1,
    8: string,
    9() {
      const read = readers[uint32()];
      return times(uint64(), read);
    },
  };
  const [tensorCount, keyCount] = [uint64(), uint64()];
  const metadata = Object.fromEntries(times(keyCount, () => [string(), readers[uint32()]()]));
  const infos = times(tensorCount, () => ({
    name: string(),
    shape: times(uint32(), uint64),
    type: uint32(),
    offset: uint64(),
  }));
  const data = bytes.subarray(Math.ceil(at / 32) * 32);
  const tensors = infos.map(({name, shape, type, offset}) => [
    name,
    {shape, type, at: (index) => numberAt(type, data.subarray(offset), index)},
  ]);
  return {metadata, tensors: Object.fromEntries(tensors)};
}
