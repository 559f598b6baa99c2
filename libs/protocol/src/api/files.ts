import { z } from 'zod';
import { Digest } from '../codec/manifest.js';
import { Count, Flag, namedObject, PageQuery, Text, TreePath } from './common.js';
import { ProjectParams } from './identity.js';

export const FileEntry = namedObject('FileEntry', {
  path: z.string().describe('Within the tree'),
  size: Count,
  redacted: z.boolean(),
  url: z.string().describe('Where its bytes are, from the root of the server'),
});
export type FileEntry = z.infer<typeof FileEntry>;

export const TreeParams = ProjectParams.extend({ tree: Digest });
export type TreeParams = z.infer<typeof TreeParams>;

export const TreeDiffQuery = PageQuery.extend({ from_tree: Digest });
export type TreeDiffQuery = z.infer<typeof TreeDiffQuery>;

export const FileQuery = PageQuery.extend({ prefix: Text.optional() });
export type FileQuery = z.infer<typeof FileQuery>;

export const ContentQuery = z.object({
  path: TreePath,
  download: Flag.optional().describe('Send as an attachment, whatever its type'),
});
export type ContentQuery = z.infer<typeof ContentQuery>;
