import type { Page } from 'playwright-core';

/** For `expect.poll`: a page is drawn some time after what changed it, and the machine may be busy. */
export const SOON = { timeout: 20_000 };

export function texts(page: Page, selector: string) {
  return () => page.locator(selector).allInnerTexts();
}
