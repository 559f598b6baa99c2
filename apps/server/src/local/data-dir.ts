import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import { acquireLock, findHolder } from '../../launcher/process-lock.js';

/** Long enough for an instance that is already stopping to finish. */
const CLAIM_WAIT_MS = 6000;

const Secrets = z.object({
  version: z.literal(1),
  postgresAdmin: z.string(),
  postgresOwner: z.string(),
  postgresApp: z.string(),
  valkey: z.string(),
  garageRpc: z.string(),
  s3KeyId: z.string(),
  s3Secret: z.string(),
  secretKey: z.string(),
});
export type Secrets = z.infer<typeof Secrets>;

const Variables = z.record(z.string(), z.string());

/** Everything that one local instance keeps. */
export class DataDir {
  constructor(readonly path: string) {}

  static fromEnvironment(): DataDir {
    const named = process.env.ROOKERY_DATA_DIR;
    return new DataDir(resolve(named === undefined || named === '' ? '.data' : named));
  }

  file(...names: string[]): string {
    return join(this.path, ...names);
  }

  folder(...names: string[]): string {
    const folder = this.file(...names);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    return folder;
  }

  /** Returns how to give the folder up again. */
  async claim(): Promise<() => void> {
    this.folder();
    // It holds secrets, and may lie in someone's repository.
    if (!existsSync(this.file('.gitignore'))) writeFileSync(this.file('.gitignore'), '*\n');
    const release = await acquireLock(this.file('instance.lock'), CLAIM_WAIT_MS);
    if (release) return release;
    throw new Error(
      `An instance is already running in ${this.path}. For a second one, set ROOKERY_DATA_DIR and PORT.`,
    );
  }

  ensureSecrets(): Secrets {
    const stored = this.readJson('secrets.json');
    if (stored !== undefined) return Secrets.parse(stored);
    if (existsSync(this.file('postgres'))) {
      throw new Error(
        `${this.file('secrets.json')} is missing, and the data beside it cannot be opened without it.`,
      );
    }
    const random = (bytes = 32): string => randomBytes(bytes).toString('hex');
    const secrets: Secrets = {
      version: 1,
      postgresAdmin: random(),
      postgresOwner: random(),
      postgresApp: random(),
      valkey: random(),
      garageRpc: random(),
      s3KeyId: `GK${random(12)}`,
      s3Secret: random(),
      secretKey: random(),
    };
    this.writePrivate('secrets.json', JSON.stringify(secrets, null, 2));
    return secrets;
  }

  /** The ports change with each start, so operator commands read them from here. */
  writeInstance(variables: Record<string, string>): void {
    this.writePrivate('instance.json', JSON.stringify(variables, null, 2));
  }

  readRunningInstance(): Record<string, string> | undefined {
    if (!findHolder(this.file('instance.lock'))) return undefined;
    return Variables.optional().parse(this.readJson('instance.json'));
  }

  readJson(name: string): unknown {
    return existsSync(this.file(name))
      ? JSON.parse(readFileSync(this.file(name), 'utf8'))
      : undefined;
  }

  /** Whole or not at all, even if the machine stops. */
  writePrivate(name: string, text: string): string {
    const file = this.file(name);
    writeFileSync(`${file}.part`, text, { mode: 0o600, flush: true });
    renameSync(`${file}.part`, file);
    return file;
  }
}
