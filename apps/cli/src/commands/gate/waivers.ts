import { InvalidArgumentError } from 'commander';
import { z } from 'zod';
import { type NewWaiver, Waiver } from '#protocol';
import type { CommandResult, Context } from '../../context.js';
import { clip, plain, table } from '../../output/text.js';
import { route } from '../../server/server.js';
import { requireHostedProject } from '../choose-hosted-project.js';
import { parseDuration } from '../duration.js';

export interface WaiverOptions {
  reason: string;
  expires: string;
  compromise?: boolean;
  receipts?: boolean;
}

/** A length of time, a day (to its end in UTC) or an instant. */
export function expiry(text: string): string {
  const seconds = parseDuration(text);
  if (seconds !== null && seconds > 0) return new Date(Date.now() + seconds * 1000).toISOString();
  if (z.iso.date().safeParse(text).success) return `${text}T23:59:59.999Z`;
  if (z.iso.datetime({ offset: true }).safeParse(text).success) return text;
  throw new InvalidArgumentError('Write it as 14d, 2031-01-31 or 2031-01-31T12:00:00Z.');
}

export async function addWaiver(
  context: Context,
  scenario: string,
  options: WaiverOptions,
): Promise<CommandResult> {
  const project = await requireHostedProject(context);
  const body: NewWaiver = {
    scenario_id: scenario,
    agent: options.receipts ? null : context.options.entity,
    reason: options.reason,
    expires_at: options.expires,
    covers_compromise: options.compromise === true,
  };
  const waiver = await project.server.post(Waiver, project.path('/waivers'), body);
  context.out.say(waiverTable([waiver]));
  return { ok: true, waiver };
}

export async function listWaivers(context: Context, all: boolean): Promise<CommandResult> {
  const project = await requireHostedProject(context);
  const query = { state: all ? undefined : 'active', agent: context.options.entity };
  const waivers = await project.server.list(Waiver, project.path('/waivers'), query);
  context.out.say(waivers.length === 0 ? 'No waiver is in force.' : waiverTable(waivers));
  return { ok: true, waivers };
}

export async function revokeWaiver(context: Context, id: string): Promise<CommandResult> {
  const project = await requireHostedProject(context);
  const path = project.path(route`/waivers/${id}`);
  const waiver = await project.server.delete(Waiver, path);
  context.out.say(waiverTable([waiver]));
  return { ok: true, waiver };
}

function waiverTable(waivers: readonly Waiver[]): string {
  return table(
    ['Id', 'Scenario', 'State', 'Until', 'Approver', 'Reason'],
    waivers.map((waiver) => [
      waiver.id,
      plain(`${waiver.agent ?? 'receipts'}/${waiver.scenario_id}`) +
        (waiver.covers_compromise ? ' (compromise too)' : ''),
      waiver.state,
      waiver.expires_at,
      plain(waiver.approver.name),
      clip(waiver.reason, 60),
    ]),
  );
}
