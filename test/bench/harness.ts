import { availableParallelism, cpus, loadavg } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { sql } from '../support/instance.ts';
import { mustRun, USER_NODE } from '../support/processes.ts';

export async function seconds(work) {
  const started = performance.now();
  await work();
  return (performance.now() - started) / 1000;
}

/** Until the jobs that follow a verification, such as indexing, have ended too. */
export async function waitForJobs(instance) {
  const owed = `SELECT FROM outbox WHERE topic ~ '^(run|search)[.]' LIMIT 1`;
  while ((await sql(instance, owed)).length > 0) await sleep(250);
}

export function percentile(values, percent) {
  return values.toSorted((a, b) => a - b)[Math.ceil((percent * values.length) / 100) - 1];
}

export const median = (values) => percentile(values, 50);

/** Prints a figure beside its target. A miss makes the whole run exit 1. */
export function report(figure, target, isMet) {
  console.log(`${figure} (target ${target}: ${isMet ? 'met' : 'MISSED'})`);
  if (!isMet) process.exitCode = 1;
}

export async function describeMachine() {
  const node = await mustRun(USER_NODE, ['--version']);
  return `${availableParallelism()} cores of ${cpus()[0].model}, load ${loadavg()[0]}; CLI on Node ${node}`;
}
