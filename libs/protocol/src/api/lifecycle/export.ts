import { z } from 'zod';
import { Digest } from '../../codec/manifest.js';
import { Count, Id, namedObject } from '../common.js';

/** One stored tree, and where it stood in its workspace. */
export const ExportedTree = namedObject('ExportedTree', {
  id: Id,
  kind: z.enum(['project', 'definitions', 'profiles', 'run', 'receipt']),
  owner_id: Id.describe('Of its project, agent, run or receipt'),
  number: Count.nullable().describe('Its version or revision'),
  current: z.boolean().describe('The head, or the latest revision'),
  path: z.string().describe("Within the workspace; a receipt's local id"),
  tree: Digest,
});
export type ExportedTree = z.infer<typeof ExportedTree>;
