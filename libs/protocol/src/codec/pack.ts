import { batches, sumBy } from '../collections.js';
import { AppError } from '../errors/app-error.js';
import { CHUNK_BYTES, KIB, MAX_FRAME_BYTES, MAX_PACK_BLOBS } from '../limits.js';

export const PACK_MEDIA_TYPE = 'application/vnd.rookery.pack';
export const PACK_VERSION = 1;

const MAGIC = [0x52, 0x4b, 0x50, 0x4b]; // "RKPK"
const PACK_HEADER_BYTES = 9;
const FRAME_HEADER_BYTES = 9;
const DIGEST_BYTES = 32;
const BLOB_HEADER_BYTES = DIGEST_BYTES + 4;
const STORED = 0;
const BROTLI = 1;

/** Large enough to compress neighbouring files together, small enough to read for one of them. */
const TARGET_FRAME_BYTES = 256 * KIB;

/** What the host supplies, since this library has no runtime of its own. */
export interface PackPrimitives {
  sha256(bytes: Uint8Array): string;
  toHex(bytes: Uint8Array): string;
  fromHex(hex: string): Uint8Array;
  compress(bytes: Uint8Array): Promise<Uint8Array>;
  /** Resolves to null, having stopped early, when the output would pass `maxBytes`. */
  decompress(bytes: Uint8Array, maxBytes: number): Promise<Uint8Array | null>;
}

export interface PackBlob {
  digest: string;
  bytes: Uint8Array;
}

/** Where a blob lies: its frame within the pack, and its bytes within the expanded frame. */
export interface BlobPosition {
  frameOffset: number;
  frameLength: number;
  offset: number;
  size: number;
}

export type DecodedBlob = PackBlob & BlobPosition;

/** Encodes and decodes packs; docs/developing/protocol.md gives the layout. */
export class PackCodec {
  constructor(private readonly host: PackPrimitives) {}

  async encode(blobs: readonly PackBlob[]): Promise<Uint8Array<ArrayBuffer>> {
    const groups = batches(blobs, { maxWeight: TARGET_FRAME_BYTES, weigh: recordSize });
    const frames = await Promise.all([...groups].map((group) => this.encodeFrame(group)));
    const header = new Uint8Array(PACK_HEADER_BYTES);
    header.set([...MAGIC, PACK_VERSION]);
    viewOf(header).setUint32(5, frames.length);
    return concatBytes([header, ...frames.flat()]);
  }

  /** Yields each blob once its digest is checked, holding one expanded frame at a time. */
  async *decode(pack: Uint8Array, maxExpandedBytes: number): AsyncGenerator<DecodedBlob> {
    let count = 0;
    for (const { frameOffset, frameLength } of listFrames(pack, maxExpandedBytes)) {
      const content = await this.expandFrame(pack.subarray(frameOffset, frameOffset + frameLength));
      for (const blob of this.readBlobs(content)) {
        if (++count > MAX_PACK_BLOBS) throw tooManyBlobs();
        yield { ...blob, frameOffset, frameLength };
      }
    }
  }

  /** Expands one whole frame, header included, as a ranged read of a stored pack returns it. */
  async expandFrame(frame: Uint8Array): Promise<Uint8Array> {
    const { codec, expandedLength } = readFrameHeader(frame, 0);
    const payload = frame.subarray(FRAME_HEADER_BYTES);
    const content = codec === STORED ? payload : await this.decompress(payload, expandedLength);
    if (content.length !== expandedLength) throw malformed('a frame has another size than it says');
    return content;
  }

  private async decompress(payload: Uint8Array, maxBytes: number): Promise<Uint8Array> {
    const content = await this.host.decompress(payload, maxBytes).catch((cause: unknown) => {
      throw malformed('a frame is not valid Brotli', cause);
    });
    if (content) return content;
    throw new AppError(
      'pack_expansion_exceeded',
      `A frame expands past the ${maxBytes} bytes that it declares.`,
    );
  }

  private async encodeFrame(blobs: readonly PackBlob[]): Promise<Uint8Array[]> {
    const content = concatBytes(blobs.flatMap((blob) => [this.encodeBlobHeader(blob), blob.bytes]));
    const compressed = await this.host.compress(content);
    const payload = compressed.length < content.length ? compressed : content;
    const header = new Uint8Array(FRAME_HEADER_BYTES);
    const view = viewOf(header);
    view.setUint8(0, payload === content ? STORED : BROTLI);
    view.setUint32(1, payload.length);
    view.setUint32(5, content.length);
    return [header, payload];
  }

  private encodeBlobHeader({ digest, bytes }: PackBlob): Uint8Array {
    const header = new Uint8Array(BLOB_HEADER_BYTES);
    header.set(this.host.fromHex(digest));
    viewOf(header).setUint32(DIGEST_BYTES, bytes.length);
    return header;
  }

  private *readBlobs(content: Uint8Array): Generator<PackBlob & { offset: number; size: number }> {
    const view = viewOf(content);
    for (let at = 0; at < content.length;) {
      const offset = at + BLOB_HEADER_BYTES;
      if (offset > content.length) throw malformed('a frame ends inside a blob');
      const size = view.getUint32(at + DIGEST_BYTES);
      if (size > CHUNK_BYTES) throw malformed(`a blob has more than ${CHUNK_BYTES} bytes`);
      if (offset + size > content.length) throw malformed('a frame ends inside a blob');
      const digest = this.host.toHex(content.subarray(at, at + DIGEST_BYTES));
      const bytes = content.subarray(offset, offset + size);
      if (this.host.sha256(bytes) !== digest) {
        throw new AppError(
          'blob_digest_mismatch',
          `The bytes sent as ${digest} have another digest.`,
        );
      }
      yield { digest, bytes, offset, size };
      at = offset + size;
    }
  }
}

/** Walks the headers alone, so that an oversized pack is refused before anything is expanded. */
function listFrames(
  pack: Uint8Array,
  maxExpandedBytes: number,
): Pick<BlobPosition, 'frameOffset' | 'frameLength'>[] {
  const count = readPackHeader(pack);
  const frames = [];
  let frameOffset = PACK_HEADER_BYTES;
  let expanded = 0;
  while (frames.length < count) {
    const { payloadLength, expandedLength } = readFrameHeader(pack, frameOffset);
    expanded += expandedLength;
    if (expanded > maxExpandedBytes) {
      const detail = `The pack expands past max_pack_expanded_bytes, which is ${maxExpandedBytes}.`;
      throw new AppError('pack_expansion_exceeded', detail);
    }
    const frameLength = FRAME_HEADER_BYTES + payloadLength;
    frames.push({ frameOffset, frameLength });
    frameOffset += frameLength;
  }
  if (frameOffset !== pack.length) throw malformed('it does not end where its last frame does');
  return frames;
}

function readPackHeader(pack: Uint8Array): number {
  if (pack.length < PACK_HEADER_BYTES || MAGIC.some((byte, index) => pack[index] !== byte)) {
    throw malformed('it does not start with a pack header');
  }
  const view = viewOf(pack);
  const version = view.getUint8(4);
  if (version !== PACK_VERSION) {
    throw new AppError('unsupported_version', `Pack version ${version} is not known.`);
  }
  const frames = view.getUint32(5);
  if (frames > MAX_PACK_BLOBS) throw tooManyBlobs();
  return frames;
}

function readFrameHeader(
  bytes: Uint8Array,
  at: number,
): { codec: number; payloadLength: number; expandedLength: number } {
  if (at + FRAME_HEADER_BYTES > bytes.length) throw malformed('it ends inside a frame');
  const view = viewOf(bytes);
  const codec = view.getUint8(at);
  const payloadLength = view.getUint32(at + 1);
  const expandedLength = view.getUint32(at + 5);
  if (codec !== STORED && codec !== BROTLI) throw malformed(`codec ${codec} is not known`);
  if (expandedLength < BLOB_HEADER_BYTES) throw malformed('a frame holds no blob');
  if (Math.max(expandedLength, payloadLength) > MAX_FRAME_BYTES) {
    throw new AppError(
      'pack_expansion_exceeded',
      `A frame has more than ${MAX_FRAME_BYTES} bytes.`,
    );
  }
  return { codec, payloadLength, expandedLength };
}

export function concatBytes(parts: readonly Uint8Array[]): Uint8Array<ArrayBuffer> {
  const whole = new Uint8Array(sumBy(parts, (part) => part.length));
  let at = 0;
  for (const part of parts) {
    whole.set(part, at);
    at += part.length;
  }
  return whole;
}

function recordSize(blob: PackBlob): number {
  return BLOB_HEADER_BYTES + blob.bytes.length;
}

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

function tooManyBlobs(): AppError {
  return new AppError('pack_too_large', `A pack holds at most ${MAX_PACK_BLOBS} blobs.`);
}

function malformed(why: string, cause?: unknown): AppError {
  return new AppError('pack_malformed', `The pack is malformed: ${why}.`, { cause });
}
