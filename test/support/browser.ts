import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { chromium, type Browser, type BrowserContextOptions, type Page } from 'playwright-core';
import { findProgram } from './programs.ts';

/** Debian's Chromium. Guard the suite with `lacksPrograms('chromium')`, and close the browser in `afterAll`. */
export function launchBrowser() {
  return chromium.launch({
    executablePath: findProgram('chromium'),
    // No name resolves, so that neither a page nor the browser itself can reach past this machine.
    args: ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
  });
}

/** Opens `url` in a new context. `errors` and `requests` (all but `data:` URLs) keep filling while the page is used. */
export async function openPage(browser: Browser, url: string, options: BrowserContextOptions = {}) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, ...options });
  const errors: string[] = [];
  const requests: string[] = [];
  page.on('pageerror', (error) => errors.push(error.message));
  page.on('console', (message) => {
    if (message.type() === 'error') errors.push(message.text());
  });
  page.on('request', (request) => {
    if (!request.url().startsWith('data:')) requests.push(request.url());
  });
  await page.goto(url);
  return { page, errors, requests };
}

/** What axe-core finds serious or critical in the page as it now stands, as `rule: element` lines. */
export async function seriousViolations(page: Page): Promise<string[]> {
  // Evaluated rather than added as a script, which a page's content security policy would refuse.
  await page.evaluate(readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8'));
  const { violations } = await page.evaluate<import('axe-core').AxeResults>('axe.run()');
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html.slice(0, 200)} ${node.failureSummary}`));
}
