import { z } from 'zod';
import {
  Actor,
  Count,
  Flag,
  GitRef,
  Id,
  Name,
  namedObject,
  Ordinal,
  PageQuery,
  Text,
  Timestamp,
  Warning,
} from './common.js';
import { FileEntry } from './files.js';
import { ProjectParams } from './identity.js';
import { AgentTrees } from './sync.js';

const Document = z.unknown().describe('The parsed file, unknown keys included; null if unreadable');

export const AgentParams = ProjectParams.extend({
  agent: Name.describe('The hosted or the local id'),
});
export type AgentParams = z.infer<typeof AgentParams>;

const Provenance = z.object({
  git: GitRef.nullable(),
  uploaded_by: Actor,
  created_at: Timestamp,
});

export const Agent = namedObject('Agent', {
  id: Id,
  local_id: z.string(),
  name: z.string().nullable(),
  path: z.string().describe('Its folder, within the workspace'),
  version: Count.nullable().describe('Null while it has only runs or branches'),
  profile_revision: Count.nullable(),
  trees: AgentTrees.nullable(),
  features: Count,
  scenarios: Count,
  profiles: Count,
  created_at: Timestamp,
});
export type Agent = z.infer<typeof Agent>;

export const AgentDetail = Agent.extend({
  definition: Document,
  findings: Document,
  coverage_gaps: Document,
});
export type AgentDetail = z.infer<typeof AgentDetail>;

export const AgentQuery = PageQuery.extend({ q: Text.optional().describe('Part of a name or id') });
export type AgentQuery = z.infer<typeof AgentQuery>;

const Revision = Provenance.extend({
  number: Count,
  tree: z.string(),
  is_head: z.boolean(),
  redacted: z.boolean(),
  warnings: z.array(Warning),
});

export const Version = Revision.extend({ features: Count, scenarios: Count }).meta({
  id: 'Version',
});
export type Version = z.infer<typeof Version>;

export const ProfileRevision = Revision.extend({ profiles: Count }).meta({ id: 'ProfileRevision' });
export type ProfileRevision = z.infer<typeof ProfileRevision>;

export const VersionParams = AgentParams.extend({ version: Ordinal });
export type VersionParams = z.infer<typeof VersionParams>;

export const DiffQuery = PageQuery.extend({
  from: Ordinal.optional().describe('Default: the version that it built on'),
});
export type DiffQuery = z.infer<typeof DiffQuery>;

export const FieldChange = z.object({
  field: z.string().describe('A JSON Pointer'),
  change: z.enum(['added', 'removed', 'changed']),
  before: z.unknown().optional(),
  after: z.unknown().optional(),
});
export type FieldChange = z.infer<typeof FieldChange>;

export const FileChange = z.object({
  path: z.string(),
  change: z.enum(['added', 'removed', 'changed', 'reformatted']),
  fields: z.array(FieldChange).nullable().describe('Null unless both sides can be parsed'),
});
export type FileChange = z.infer<typeof FileChange>;

/** Begins the name of the branch that keeps a head which a promotion replaced. */
export const FORMER_HEAD = 'former-head/';

export const Branch = Provenance.extend({
  id: Id,
  name: z.string(),
  reason: z.enum(['conflict', 'git_ref']),
  version: Count,
  profile_revision: Count,
  trees: AgentTrees,
  promoted_at: Timestamp.nullable(),
}).meta({ id: 'Branch' });
export type Branch = z.infer<typeof Branch>;

export const BranchParams = AgentParams.extend({
  branch: Name.describe('Its id, or its name for the latest upload to it'),
});
export type BranchParams = z.infer<typeof BranchParams>;

export const BranchQuery = PageQuery.extend({
  name: Name.optional(),
  latest: Flag.optional().describe('Only the latest upload to each branch'),
});
export type BranchQuery = z.infer<typeof BranchQuery>;

export const Definition = namedObject('Definition', {
  local_id: z.string(),
  title: z.string().nullable(),
  feature_id: z.string().nullable(),
  class: z.string().nullable(),
  category: z.string().nullable(),
  tags: z.array(z.string()),
  content_digest: z.string().nullable().describe('Of the parsed content; null if unreadable'),
  file: FileEntry,
});
export type Definition = z.infer<typeof Definition>;

export const DefinitionDetail = Definition.extend({ definition: Document });
export type DefinitionDetail = z.infer<typeof DefinitionDetail>;

export const DefinitionParams = AgentParams.extend({
  id: Name.describe('Such as F-001 or SC-001'),
});
export type DefinitionParams = z.infer<typeof DefinitionParams>;

export const AtVersion = z.object({
  version: Ordinal.optional().describe('For profiles, the profile revision. Default: the head'),
});
export type AtVersion = z.infer<typeof AtVersion>;

export const DefinitionQuery = PageQuery.extend(AtVersion.shape).extend({
  q: Text.optional().describe('Part of a title or id'),
});
export type DefinitionQuery = z.infer<typeof DefinitionQuery>;

export const ScenarioQuery = DefinitionQuery.extend({
  feature: Name.optional(),
  class: Name.optional(),
  category: Name.optional(),
  tag: Name.optional(),
});
export type ScenarioQuery = z.infer<typeof ScenarioQuery>;
