// The codecs bound to Node's hashing and compression. A browser never imports this file.
import { hash } from 'node:crypto';
import { promisify } from 'node:util';
import { brotliCompress, brotliDecompress, constants } from 'node:zlib';
import { PackCodec } from './codec/pack.js';
import { KIB } from './limits.js';

export * from './rules/file-headers.js';

/** Past quality 2, Brotli costs more time than it saves on a fast link. */
const BROTLI_PARAMS = { [constants.BROTLI_PARAM_QUALITY]: 2, [constants.BROTLI_PARAM_LGWIN]: 20 };
/** Each output buffer costs a trip to the thread pool, and the default one is 16 KiB. */
const OUTPUT_BUFFER_BYTES = 288 * KIB;

const compress = promisify(brotliCompress);
const decompress = promisify(brotliDecompress);

export function sha256(data: Uint8Array | string): string {
  return hash('sha256', data);
}

/** The `code` of a Node system error, such as ENOENT. */
export function errorCodeOf(error: unknown): unknown {
  // Not by `instanceof`: an error from a `node:vm` context is of that context's class.
  return typeof error === 'object' && error !== null && 'code' in error ? error.code : undefined;
}

export const packCodec = new PackCodec({
  sha256,
  toHex: (bytes) => Buffer.from(bytes).toString('hex'),
  fromHex: (hex) => Buffer.from(hex, 'hex'),
  compress: (bytes) => compress(bytes, { params: BROTLI_PARAMS, chunkSize: OUTPUT_BUFFER_BYTES }),
  async decompress(bytes, maxOutputLength) {
    try {
      const chunkSize = Math.max(maxOutputLength + 1, constants.Z_MIN_CHUNK);
      return await decompress(bytes, { maxOutputLength, chunkSize });
    } catch (error) {
      if (errorCodeOf(error) === 'ERR_BUFFER_TOO_LARGE') return null;
      throw error;
    }
  },
});
