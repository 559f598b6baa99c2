// Two APIs, two workers and a collector on one set of services, and the ways to hurt them.
import { once } from 'node:events';
import { appendFileSync, cpSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import getPort from 'get-port';
import { Redis } from 'ioredis';
import { identify } from '../../apps/server/launcher/process-identity.js';
import { processesOf, serviceVariables, sql } from '../support/instance.ts';
import { startServer } from '../support/operator.ts';
import { startOnOwnDisk } from '../support/own-disk.ts';
import { land, signal, Stalls } from './signals.ts';

const COLLECTOR_REST_MS = 5000;
/** Longer than a command to Redis may take. */
const STALL_MS = 2500;
const LONGER_THAN_A_LEASE_MS = 13_000;
const FULL_DISK_MS = 1500;
const CUT_SESSIONS = `SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'rookery_api'`;

/** Gives the next of these at each call. */
function inTurn(choices) {
  let turn = 0;
  return () => choices[turn++ % choices.length];
}

/** A command that comes back whenever it ends, as it would under an orchestrator. */
function keepRunning(args, { env, logs, restMs = 0 }) {
  let isWanted = true;
  let running;
  async function run() {
    while (isWanted) {
      running = startServer(args, { env });
      const { stdout, stderr } = await running.ended;
      appendFileSync(join(logs, `${args[0]}-2.log`), stdout + stderr);
      if (isWanted) await sleep(restMs);
    }
  }
  const ended = run();
  return {
    find: () => identify(running.child.pid),
    stop() {
      isWanted = false;
      running.child.kill('SIGKILL');
      return ended;
    },
  };
}

/** Passes each connection to the next of these servers. */
async function startRelay(urls) {
  const sockets = new Set();
  const nextUrl = inTurn(urls);
  const server = createServer((client) => {
    sockets.add(client);
    const backend = connect(Number(new URL(nextUrl()).port), '127.0.0.1');
    pipeline(client, backend, client, () => sockets.delete(client));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const cutAll = () => [...sockets].map((socket) => socket.destroy()).length > 0;
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    cut: () => land(cutAll),
    stop() {
      server.close();
      cutAll();
    },
  };
}

export async function startCluster(settings, logs) {
  const instance = await startOnOwnDisk(settings);
  const services = serviceVariables(instance);
  const port = await getPort({ host: '127.0.0.1' });
  const balancer = await startRelay([instance.url, `http://127.0.0.1:${port}`]);
  const store = await startRelay([services.S3_ENDPOINT]);
  const env = {
    ...services,
    ...settings,
    PORT: `${port}`,
    S3_ENDPOINT: store.url,
  };
  const api = keepRunning(['api'], { env, logs });
  const worker = keepRunning(['worker'], { env, logs });
  const collector = keepRunning(['collect', '--grace-seconds', '1'], {
    env,
    logs,
    restMs: COLLECTOR_REST_MS,
  });
  const redis = new Redis(env.REDIS_URL, { maxRetriesPerRequest: null }).on('error', () => {});

  // The instance's supervisor starts these again.
  const supervised = (name) => () => processesOf(instance)[name];
  const apis = [supervised('api'), api.find];
  const workers = [supervised('worker'), worker.find];
  const [postgres, garage, valkey] = ['postgres', 'garage', 'valkey'].map(supervised);
  const cutSessions = async () => (await sql(instance, CUT_SESSIONS).catch(() => [])).length > 0;
  const stalls = new Stalls();
  const [nextApi, nextWorker] = [apis, workers].map(inTurn);

  async function fillDisk() {
    const makeRoom = await instance.fillDisk();
    await sleep(FULL_DISK_MS);
    await makeRoom();
  }

  return {
    instance,
    url: balancer.url,
    faults: {
      'kill API 1': () => signal(apis[0], 'SIGKILL'),
      'kill API 2': () => signal(apis[1], 'SIGKILL'),
      'kill worker 1': () => signal(workers[0], 'SIGKILL'),
      'kill worker 2': () => signal(workers[1], 'SIGKILL'),
      // An immediate shutdown: every session dies, and the next start recovers from the log.
      'crash Postgres': () => signal(postgres, 'SIGQUIT'),
      'kill the store': () => signal(garage, 'SIGKILL'),
      'kill Redis': () => signal(valkey, 'SIGKILL'),
      'wipe Redis': () => redis.flushall(),
      "cut the clients' connections": balancer.cut,
      'cut the connections to the services': () =>
        Promise.all([land(cutSessions), store.cut(), redis.client('KILL', 'TYPE', 'normal')]),
      'stall a worker': () => stalls.begin(nextWorker(), LONGER_THAN_A_LEASE_MS),
      'stall an API': () => stalls.begin(nextApi(), STALL_MS),
      'stall Postgres': () => stalls.begin(postgres, STALL_MS),
      'stall the store': () => stalls.begin(garage, STALL_MS),
      'stall Redis': () => stalls.begin(valkey, STALL_MS),
      'fill the disk': fillDisk,
    },
    calm: () => Promise.all([stalls.ended(), collector.stop()]),
    async stop() {
      await stalls.ended();
      redis.disconnect();
      await Promise.all([balancer, store, api, worker, collector].map((part) => part.stop()));
      cpSync(join(instance.dataDir, 'logs'), logs, { recursive: true });
      instance.child.kill();
      await instance.ended;
    },
  };
}
