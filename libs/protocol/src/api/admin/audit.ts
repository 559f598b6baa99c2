import { z } from 'zod';
import { Actor, Id, Instant, Name, namedObject, PageQuery, Text, Timestamp } from '../common.js';

export const AuditEvent = namedObject('AuditEvent', {
  id: Id,
  at: Timestamp,
  action: z.string().describe('`noun.verb`'),
  actor: Actor.omit({ ci: true }),
  target: z.object({ type: z.string(), id: z.string(), name: z.string().nullable() }),
  project_id: Id.nullable(),
  details: z.record(z.string(), z.unknown()),
  address: z.string().nullable().describe('Where the request came from'),
  request_id: z.string().nullable(),
});
export type AuditEvent = z.infer<typeof AuditEvent>;

const Moment = z.union([Instant, z.iso.date().refine((day) => !day.startsWith('0000'))], {
  error: 'must be a date, or a time with its zone, such as 2027-01-31T09:00:00Z',
});

export const AuditFilter = z.object({
  q: Text.optional().describe("Part of an action, or of an actor's or a target's name"),
  action: Name.optional().describe('An action such as `token.revoke`, or a noun such as `token`'),
  actor: Name.optional().describe('An id or a name'),
  actor_kind: Actor.shape.kind.optional(),
  target: Name.optional().describe('An id or a name'),
  project: Name.optional().describe('The hosted or the local id. It may have been deleted'),
  since: Moment.optional().describe('Included. A date is its midnight in UTC'),
  until: Moment.optional().describe('Not included'),
});
export type AuditFilter = z.infer<typeof AuditFilter>;

export const AuditQuery = PageQuery.extend(AuditFilter.shape);
export type AuditQuery = z.infer<typeof AuditQuery>;

export const AuditExportQuery = AuditFilter.extend({
  format: z.enum(['csv', 'ndjson']).default('csv'),
});
export type AuditExportQuery = z.infer<typeof AuditExportQuery>;
