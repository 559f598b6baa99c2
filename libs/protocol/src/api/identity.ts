import { z } from 'zod';
import { Id, Name, namedObject, PageQuery, Text, Timestamp } from './common.js';

export const OrgSlug = z
  .string()
  .regex(
    /^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/,
    'must be lower-case letters, digits and inner hyphens',
  );

export const Role = z.enum(['owner', 'admin', 'member', 'viewer']);
export type Role = z.infer<typeof Role>;

export const Project = namedObject('Project', {
  id: Id,
  local_id: z.string().describe('The id that the workspace knows the project by'),
  name: z.string(),
  default_branch: z.string().nullable().describe('Outranks what clients report'),
  restricted: z.boolean().describe('Seen only by admins and by the members named on it'),
  created_at: Timestamp,
});
export type Project = z.infer<typeof Project>;

export const ProjectParams = z.object({ project: Name.describe('The hosted or the local id') });
export type ProjectParams = z.infer<typeof ProjectParams>;

export const ProjectQuery = PageQuery.extend({
  q: Text.optional().describe('Part of a name or id'),
});
export type ProjectQuery = z.infer<typeof ProjectQuery>;

export const NewProject = z.object({ local_id: Name, name: Name.optional() });
export type NewProject = z.infer<typeof NewProject>;

export const ProjectChanges = z.object({
  name: Name.optional(),
  default_branch: Name.nullable().optional(),
  restricted: z.boolean().optional(),
});
export type ProjectChanges = z.infer<typeof ProjectChanges>;
