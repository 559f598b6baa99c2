import { Agent as HttpAgent } from 'node:http';
import { Agent as HttpsAgent } from 'node:https';
import {
  CreateBucketCommand,
  DeleteObjectCommand,
  GetObjectCommand,
  HeadBucketCommand,
  ListObjectsV2Command,
  NoSuchKey,
  NotFound,
  PutObjectCommand,
  S3Client,
  S3ServiceException,
} from '@aws-sdk/client-s3';
import { Inject, Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { AppError, proxyFor } from '#protocol';
import { Config } from '../config/config.js';

const TIMEOUTS = { connectionTimeout: 5000, socketTimeout: 30_000 };

export interface StoredObject {
  key: string;
  writtenAt: Date;
}

@Injectable()
export class ObjectStore implements OnApplicationShutdown {
  private readonly s3: S3Client;
  private readonly bucket: string;

  constructor(@Inject(Config) { store, proxies }: Pick<Config, 'store' | 'proxies'>) {
    const { endpoint, region, forcePathStyle, bucket, keys } = store;
    const url = new URL(endpoint ?? `https://${bucket}.s3.${region}.amazonaws.com`);
    this.bucket = bucket;
    // With keys and a defaults mode given, the SDK never looks up instance metadata.
    this.s3 = new S3Client({
      endpoint,
      region,
      forcePathStyle,
      credentials: keys,
      defaultsMode: 'standard',
      // Not every store knows the newer checksums; the signature covers the body's SHA-256.
      requestChecksumCalculation: 'WHEN_REQUIRED',
      responseChecksumValidation: 'WHEN_REQUIRED',
      requestHandler: { ...TIMEOUTS, ...agentsFor(proxyFor(url, proxies)) },
    });
  }

  /** Reads it back, since on a full disk Garage acknowledges an object that it could not write. */
  async put(key: string, bytes: Uint8Array): Promise<void> {
    await this.s3
      .send(new PutObjectCommand({ Bucket: this.bucket, Key: key, Body: bytes }))
      .catch(unavailable);
    await this.assertHolds(key, bytes).catch(unavailable);
  }

  async getRange(key: string, offset: number, length: number): Promise<Uint8Array> {
    const command = new GetObjectCommand({
      Bucket: this.bucket,
      Key: key,
      Range: `bytes=${offset}-${offset + length - 1}`,
    });
    const { Body } = await this.s3.send(command).catch(unavailable);
    const bytes = await Body?.transformToByteArray().catch(unavailable);
    if (bytes?.length !== length) throw new Error(`The store returned a wrong range of ${key}.`);
    return bytes;
  }

  /** A whole object, or null when the store says that it has none. */
  async find(key: string): Promise<Uint8Array | null> {
    try {
      const { Body } = await this.s3.send(new GetObjectCommand({ Bucket: this.bucket, Key: key }));
      return (await Body?.transformToByteArray()) ?? null;
    } catch (error) {
      return error instanceof NoSuchKey ? null : unavailable(error);
    }
  }

  async *list(prefix: string): AsyncGenerator<StoredObject[]> {
    let token: string | undefined;
    do {
      const input = { Bucket: this.bucket, Prefix: prefix, ContinuationToken: token };
      const page = await this.s3.send(new ListObjectsV2Command(input)).catch(unavailable);
      yield (page.Contents ?? []).flatMap(({ Key: key, LastModified: writtenAt }) =>
        key !== undefined && writtenAt ? [{ key, writtenAt }] : [],
      );
      token = page.NextContinuationToken;
    } while (token !== undefined);
  }

  async delete(key: string): Promise<void> {
    await this.s3
      .send(new DeleteObjectCommand({ Bucket: this.bucket, Key: key }))
      .catch((error: unknown) => isMissingObject(error) || unavailable(error));
  }

  async ping(): Promise<void> {
    await this.s3.send(new HeadBucketCommand({ Bucket: this.bucket }));
  }

  async ensureBucket(): Promise<void> {
    try {
      await this.ping();
    } catch (error) {
      if (!(error instanceof NotFound)) throw error;
      await this.s3.send(new CreateBucketCommand({ Bucket: this.bucket }));
    }
  }

  onApplicationShutdown(): void {
    this.s3.destroy();
  }

  private async assertHolds(key: string, bytes: Uint8Array): Promise<void> {
    const { Body } = await this.s3.send(new GetObjectCommand({ Bucket: this.bucket, Key: key }));
    let at = 0;
    let isSame = true;
    for await (const piece of Body as AsyncIterable<Buffer>) {
      isSame &&= piece.equals(bytes.subarray(at, at + piece.length));
      at += piece.length;
    }
    if (!isSame || at !== bytes.length) throw new Error(`The store did not keep ${key}.`);
  }
}

/** Agents and not their options, from which the SDK would drop the proxy for a large upload. */
function agentsFor(proxy: URL | null): { httpAgent?: HttpAgent; httpsAgent?: HttpsAgent } {
  if (!proxy) return {};
  const proxyEnv = { HTTP_PROXY: proxy.href, HTTPS_PROXY: proxy.href };
  const options = { keepAlive: true, proxyEnv };
  return { httpAgent: new HttpAgent(options), httpsAgent: new HttpsAgent(options) };
}

/** S3 deletes an absent object without a word, and Google Cloud Storage answers 404. */
function isMissingObject(error: unknown): boolean {
  return (
    error instanceof S3ServiceException &&
    error.$metadata.httpStatusCode === 404 &&
    error.name !== 'NoSuchBucket'
  );
}

function unavailable(cause: unknown): never {
  throw new AppError('unavailable', 'The object store did not answer as it should.', { cause });
}
