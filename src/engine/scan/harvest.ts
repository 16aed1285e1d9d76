import type { Output } from '../../formats/paste/outputs.ts';
import type { Audit } from '../../model/audit.ts';
import type { CiLog, SourcedSeries, TestResult } from '../../model/cluster.ts';
import type { Evidence, Problem } from '../../model/evidence.ts';
import type { Episode, PastedLine, Source } from '../../model/observation.ts';
import type { Located } from '../../model/records.ts';
import type { Span } from '../../model/time.ts';
import { MarkedElsewhere } from '../../redact/marked-elsewhere.ts';
import type { ContextOf } from './citations.ts';
import { Listings } from './listings.ts';
import type { ErrorTemplate } from './log-line.ts';
import type { WaitingLines } from './waiting-lines.ts';

export interface ScannedLog extends Span {
  source: Source;
  lines: number;
  lastLine: number;
  /** One program's whole output rather than chosen lines, so that a message's absence from its end means something. */
  continuous: boolean;
  episodes: Episode[];
  errors?: ErrorTemplate[];
  waiting?: WaitingLines[];
  tail(): Evidence[];
}

export interface ScannedValue {
  located: Located;
  source: Source;
  /** Set for what is no Kubernetes object. */
  documentKind?: string;
  contextOf?: ContextOf;
  /** In loose text: the output that it is part of. */
  output?: Output;
}

/** What the scan took from the inputs, in no particular order and with nothing joined yet. */
export class Harvest {
  logs: ScannedLog[] = [];
  values: ScannedValue[] = [];
  /** Those that belong to no log: from test output and monitor intervals. */
  readonly episodes: Episode[] = [];
  pastes: PastedLine[][] = [];
  readonly remarks: PastedLine[] = [];
  readonly tests: TestResult[] = [];
  readonly ciLogs: CiLog[] = [];
  readonly audit: Audit = { writes: new Map(), clients: new Map(), rejections: new Map() };
  readonly series: SourcedSeries[] = [];
  readonly problems: Problem[] = [];
  readonly layouts = new Set<string>();
  /** The inputs that hold a `cluster-info dump`. Its paths tell only some of its files, and scripts add others. */
  readonly dumps = new Set<number>();
  readonly lists = new Listings();
  /** Those of loose text, which become listings once their namespaces are known. */
  readonly outputs = new Map<Output, Source>();
  /** The version of each pod in a list. */
  readonly listedPods = new Set<string>();
  readonly credentials = new MarkedElsewhere();
  files = 0;
  bytes = 0;
  /** Whether any loose text is in a format of the cluster's own programs. */
  sawClusterLog = false;
  /** Whether any paste shows `kubectl` at work, and whether any shows a sign of OpenShift. */
  pastedKubectl = false;
  pastedOpenShift = false;

  /** Every copy of every loose source, for what only the whole input tells about them. */
  looseSources(): Source[] {
    const logs = this.logs.filter(({ source }) => source.loose);
    const holders = [...this.values, ...logs, ...logs.flatMap(({ episodes }) => episodes), ...this.pastes.flat()];
    return [...new Set(holders.map(({ source }) => source))].filter(({ loose }) => loose);
  }
}
