import { writeFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { type Command, Option } from 'commander';
import { Actor, AuditEvent, type AuditFilter } from '#protocol';
import type { CommandResult, Context, Invoke } from '../../context.js';
import { clip, plain } from '../../output/text.js';
import { Server } from '../../server/server.js';
import { wholeNumber } from '../options.js';
import { moment } from './arguments.js';
import { minute } from './minute.js';

const DEFAULT_EVENTS = 50;

interface FilterOptions extends Pick<
  AuditFilter,
  'action' | 'actor' | 'target' | 'since' | 'until'
> {
  actorKind?: Actor['kind'];
}

type ListOptions = FilterOptions & { limit: number };
type ExportOptions = FilterOptions & { format?: string };

function withFilterOptions(command: Command): Command {
  return command
    .option('--action <action>', 'an action such as token.revoke, or a noun such as token')
    .option('--actor <who>', 'who did it, by name or id')
    .addOption(new Option('--actor-kind <kind>', 'what did it').choices(Actor.shape.kind.options))
    .option('--target <what>', 'what it was done to, by name or id')
    .option('--since <when>', 'a span such as 7d, a date or a time', moment('ago'))
    .option('--until <when>', 'likewise, and not included', moment('ago'));
}

export function addAuditCommands(program: Command, run: Invoke): void {
  const audit = program.command('audit').description('read and export the audit log');
  withFilterOptions(audit.command('list'))
    .description('list events, newest first')
    .option('--limit <count>', 'how many', wholeNumber, DEFAULT_EVENTS)
    .action(run(listEvents));
  withFilterOptions(audit.command('export'))
    .description('write every event that matches to a file')
    .argument('<file>', 'where to write them')
    .addOption(
      new Option('--format <format>', "default: by the file's extension, else csv").choices([
        'csv',
        'ndjson',
      ]),
    )
    .action(run(exportEvents));
}

function filterOf(context: Context, options: FilterOptions): AuditFilter {
  const { action, actor, actorKind, target, since, until } = options;
  return {
    action,
    actor,
    actor_kind: actorKind,
    target,
    since,
    until,
    project: context.options.project,
  };
}

async function listEvents(context: Context, options: ListOptions): Promise<CommandResult> {
  const events = await Server.connect(context).list(
    AuditEvent,
    '/v1/audit-events',
    filterOf(context, options),
    options.limit,
  );
  const rows = events.map(({ at, actor, action, target, details }) => ({
    When: minute(at),
    Who: clip(actor.name, 40),
    Action: plain(action),
    Target: clip(target.name ?? target.id, 40),
    Details: Object.keys(details).length > 0 ? clip(JSON.stringify(details), 60) : '',
  }));
  context.out.list(rows, 'No event matches.');
  return { ok: true, events };
}

async function exportEvents(
  context: Context,
  name: string,
  options: ExportOptions,
): Promise<CommandResult> {
  const format = options.format ?? (/\.(ndjson|jsonl)$/i.test(name) ? 'ndjson' : 'csv');
  const bytes = await Server.connect(context).http.send({
    method: 'GET',
    path: '/v1/audit-events/export',
    query: { ...filterOf(context, options), format },
  });
  const file = resolve(context.cwd, name);
  await writeFile(file, bytes);
  context.out.say(plain(`Wrote ${file}.`));
  return { ok: true, file, format };
}
