import { openStore } from '../../fleet/store/open.ts';
import { renderHtml } from '../../report/html.ts';
import { pageAssets } from '../../server/assets.ts';
import { fleetRoutes } from '../../server/fleet/routes.ts';
import { listen, type ServeOptions } from '../../server/listen.ts';
import { print } from '../output.ts';

export async function serveFleet(options: ServeOptions): Promise<void> {
  const assets = pageAssets('report');
  const store = await openStore(options.store);
  try {
    const { url } = await listen(fleetRoutes(store, { renderReport: (report) => renderHtml(report, assets) }), options);
    await print(`Serving ${store.name} at ${url}\n`);
  } catch (error) {
    await store.close();
    throw error;
  }
}
