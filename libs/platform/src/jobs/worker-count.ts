import type { Redis } from 'ioredis';
import { v7 as uuid } from 'uuid';

const KEY = 'turns:workers';
const GONE_AFTER_SECONDS = 5;

/** How many workers are alive. After a wipe it is too low for a second, which only slows an org. */
export class WorkerCount {
  value = 1;
  private readonly id = uuid();

  constructor(private readonly redis: Redis) {}

  async refresh(): Promise<void> {
    const now = Number((await this.redis.time())[0]);
    const [, , count] = await Promise.all([
      this.redis.zadd(KEY, now, this.id),
      this.redis.zremrangebyscore(KEY, 0, now - GONE_AFTER_SECONDS),
      this.redis.zcard(KEY),
    ]);
    this.value = Math.max(1, count);
  }
}
