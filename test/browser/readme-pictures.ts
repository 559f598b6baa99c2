// Retakes the README's pictures. Run `npm start -- --demo`, and give this the sign-in link that it
// prints: npm run setup -- node test/browser/readme-pictures.ts LINK
import { join } from 'node:path';
import { ROOT } from '../support/processes.ts';
import { launchChromium } from './support/chromium.ts';

const [signInLink] = process.argv.slice(2);
if (!signInLink) throw new Error('Give the sign-in link that `npm start -- --demo` prints.');

const browser = await launchChromium();
const page = await browser.newPage({
  baseURL: new URL(signInLink).origin,
  viewport: { width: 1400, height: 750 },
  reducedMotion: 'reduce',
});

async function take(name, path) {
  await page.goto(path, { waitUntil: 'networkidle' });
  await page.getByRole('heading', { level: 1 }).waitFor();
  await page.screenshot({ path: join(ROOT, 'docs/images', name) });
}

try {
  await page.goto(signInLink, { waitUntil: 'networkidle' });
  const agent = '/projects/demo/agents/refund-assistant';
  const trends = await page.request.get(`/v1${agent}/trends`);
  const [, regression] = (await trends.json()).series;
  await take('agent.png', agent);
  await take('result.png', `/runs/${regression.id}/results/SC-004`);
} finally {
  await browser.close();
}
