import { COLLECTION_FOLDER } from '../../model/collector.ts';
import { document, LOG, OBJECTS, TEXT, type Layout } from './layout.ts';

const inCollection = (path: string): RegExp => new RegExp(`/${COLLECTION_FOLDER}/${path}$`);

/** What `faultline collect` writes. */
export const collection: Layout = {
  name: 'collection',
  rules: [
    [inCollection(String.raw`lists/(?:(?<namespace>[^/]+)/)?(?<group>[^/]+)/(?<plural>[^/]+)\.json`), OBJECTS],
    // A list that broke off names no resource, so that what it lacks proves nothing.
    [inCollection(String.raw`parts/.+\.json`), OBJECTS],
    [
      inCollection(
        String.raw`logs/(?<namespace>[^/]+)/(?<pod>[^/]+)/(?<container>[^/.]+)(?<previous>\.previous)?\.log`,
      ),
      LOG,
    ],
    [inCollection(String.raw`journals/(?<node>[^/]+)/(?<unit>[^/]+)\.log`), LOG],
    [inCollection(String.raw`metrics/[^/]+\.json`), TEXT],
    [inCollection(String.raw`collection\.json`), document('Collection')],
    [inCollection(String.raw`version\.json`), document('KubernetesVersion')],
    [inCollection(String.raw`metrics\.json`), document('ApiServerMetrics')],
    [inCollection('timestamp'), document('GatherTimestamp')],
  ],
};
