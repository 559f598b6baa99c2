import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/** Gives these answers in turn, each a status or a status and a body, and then 204. */
export async function startReceiver(answers = []) {
  const received = [];
  const server = createServer(async (request, response) => {
    received.push({ path: request.url, headers: request.headers, body: await text(request) });
    const [status, body] = [answers.shift() ?? 204].flat();
    if (status === 'hang up') request.socket.destroy();
    else response.writeHead(status, { location: '/elsewhere' }).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return { url: `http://127.0.0.1:${server.address().port}/hook`, received };
}
