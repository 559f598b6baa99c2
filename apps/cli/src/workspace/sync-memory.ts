import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { valueOf } from '#core';
import { type Agent, AgentTrees, baseName, Digest, messageOf, TreeRef } from '#protocol';
import type { Output } from '../output/output.js';
import { parseJson } from '../server/http-client.js';
import { readSmallFile } from './folders.js';
import { writeInside } from './write-inside.js';

const FOLDER = 'cache/rookery';

const Remembered = z.object({
  version: z.literal(1),
  /** The trees last synced or pulled, by their path. */
  agents: z.record(z.string(), AgentTrees).default({}),
  runs: z.record(z.string(), Digest).default({}),
  /** What each run's files hashed to, while they are as their stamp says: see `StatCache`. */
  hashed: z.record(z.string(), z.object({ stamp: z.string(), digest: Digest })).default({}),
  /** What was last kept as a branch because of a conflict, by the agent's path. */
  conflicts: z.record(z.string(), AgentTrees).default({}),
  project_files: Digest.nullable().default(null),
  /** What was sent in place of a tree that holds credentials, by that tree's digest. */
  redacted: z.record(z.string(), TreeRef).default({}),
  allowed_secrets: z.array(z.string()).default([]),
});
export type Remembered = z.infer<typeof Remembered>;

/** What a workspace remembers of one hosted project. Losing it loses no evidence. */
export class SyncMemory {
  readonly data: Remembered;
  private readonly path: string;
  private saved: string;

  constructor(
    private readonly workspaceFolder: string | null,
    hostedProjectId: string,
    private readonly out: Output,
  ) {
    this.path = `${FOLDER}/${hostedProjectId}.json`;
    const bytes =
      workspaceFolder === null ? null : valueOf(readSmallFile(join(workspaceFolder, this.path)));
    const remembered = Remembered.safeParse(bytes && parseJson(bytes)).data;
    if (bytes && !remembered) {
      out.warn({
        path: this.path,
        code: 'unreadable',
        message: 'It cannot be read, and is started afresh.',
      });
    }
    this.data = remembered ?? Remembered.parse({ version: 1 });
    this.saved = JSON.stringify(this.data);
  }

  /** Whether the workspace was ever synced or pulled. */
  static existsIn(workspaceFolder: string): boolean {
    return existsSync(join(workspaceFolder, FOLDER));
  }

  /** The digest under which the server knows a local tree. */
  sentDigest(localDigest: string): string {
    return this.data.redacted[localDigest]?.digest ?? localDigest;
  }

  /** Notes what an agent's next upload builds on. */
  setBase(path: string, base: AgentTrees): void {
    this.data.agents[path] = base;
    Reflect.deleteProperty(this.data.conflicts, path);
  }

  /** Once a conflicting upload has been promoted, later edits here build on it. */
  adoptPromoted(hosted: readonly Agent[]): void {
    for (const [path, trees] of Object.entries(this.data.conflicts)) {
      const head = hosted.find(({ local_id }) => local_id === baseName(path))?.trees;
      if (isDeepStrictEqual(head, trees)) this.setBase(path, trees);
    }
  }

  /** A workspace that cannot be written to can still be synced. */
  async save(): Promise<void> {
    const text = JSON.stringify(this.data);
    if (this.workspaceFolder === null || text === this.saved) return;
    this.saved = text;
    try {
      await writeInside(this.workspaceFolder, `${FOLDER}/.gitignore`, [Buffer.from('*\n')]);
      await writeInside(this.workspaceFolder, this.path, [Buffer.from(text)]);
    } catch (error) {
      const message = `What was synced cannot be remembered, so a conflict may go unnoticed: ${messageOf(error)}`;
      this.out.warn({ path: this.path, code: 'state_not_saved', message });
    }
  }
}
