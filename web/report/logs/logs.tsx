// The served page's second view. What it shows is all in the address, so that Back works and a link can be shared.
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { FileSummary } from '../../../src/logs/viewer-types.ts';
import { compareText, groupBy } from '../../../src/model/collections.ts';
import { plural } from '../../../src/model/words.ts';
import { usePage } from '../state.ts';
import { sizeText } from '../words.ts';
import { fileLink, withParameters } from './api.ts';
import { FileView } from './file-view.tsx';
import { Results } from './results.tsx';

const EXAMPLES = {
  'Errors from every log, in time order': '{} | detected_level=~"error|fatal"',
  'Which pods log the most errors': 'topk(5, sum by (pod) (count_over_time({pod!=""} | detected_level="error" [5m])))',
  "etcd's slow requests": '{container="etcd"} | json | took > 200ms | line_format "{{.took}} {{.msg}}"',
  "The kubelet's failed probes": '{systemd_unit="kubelet.service"} |~ "(?i)probe failed"',
};

export function Logs({ place }: { place: URLSearchParams }): JSX.Element {
  const [path, query] = [place.get('path'), place.get('query')];
  // Running the same query again changes no address.
  const [reruns, setReruns] = useState(0);
  return (
    <main class="logs">
      <FileList current={path} />
      <div class="log-pane">
        <QueryBox key={place.toString()} place={place} onRerun={() => setReruns(reruns + 1)} />
        {path && (
          <FileView
            key={place.toString()}
            input={Number(place.get('input'))}
            path={path}
            line={Number(place.get('line'))}
          />
        )}
        {!path && query && <Results key={reruns} place={place} />}
        {!path && !query && <Examples />}
      </div>
    </main>
  );
}

function QueryBox({ place, onRerun }: { place: URLSearchParams; onRerun: () => void }): JSX.Element {
  const path = place.get('path');
  return (
    <form
      class="query-box"
      onSubmit={(event) => {
        event.preventDefault();
        const fields = Object.fromEntries(new FormData(event.currentTarget)) as Record<string, string>;
        const before = location.hash;
        location.hash = withParameters('#logs', fields);
        if (location.hash === before) onRerun();
      }}
    >
      <h1>
        <label for="logql">LogQL</label>
      </h1>
      <textarea
        id="logql"
        name="query"
        rows={1}
        spellcheck={false}
        placeholder='{namespace="openshift-etcd"} |= "leader"'
        defaultValue={place.get('query') ?? (path ? `{filename=${JSON.stringify(path)}} |= ""` : '')}
        onKeyDown={(event) => {
          if (event.key !== 'Enter' || event.shiftKey) return;
          event.preventDefault();
          event.currentTarget.form!.requestSubmit();
        }}
      />
      <button type="submit" class="primary">
        Run
      </button>
      <div class="query-options">
        {['since', 'until'].map((name) => (
          <label key={name}>
            {name} <input name={name} placeholder="[YYYY-MM-DD] hh:mm" defaultValue={place.get(name) ?? ''} />
          </label>
        ))}
        <label>
          <input type="checkbox" name="last" defaultChecked={place.has('last')} /> the last lines, not the first
        </label>
      </div>
    </form>
  );
}

function Examples(): JSX.Element {
  return (
    <div class="card examples">
      <p>
        Pick a log, or query them all. The labels are namespace, pod, container, host, app, systemd_unit,
        syslog_identifier and filename. A link to Grafana's Explore page works as a query too.
      </p>
      {Object.entries(EXAMPLES).map(([name, query]) => (
        <a key={name} href={withParameters('#logs', { query })}>
          {name} <code>{query}</code>
        </a>
      ))}
    </div>
  );
}

const MOST_TO_UNFOLD = 200;

function FileList({ current }: { current: string | null }): JSX.Element {
  const { files } = usePage();
  const [filter, setFilter] = useState('');
  const words = filter.toLowerCase().split(/\s+/);
  const shown = files.filter(({ labels }) =>
    words.every((word) => Object.values(labels).join(' ').toLowerCase().includes(word)),
  );
  const groups = [...groupBy(shown, groupOf)].sort(([a], [b]) => compareText(a, b));
  const unfolds = groups.length === 1 || (filter !== '' && shown.length <= MOST_TO_UNFOLD);
  return (
    <nav class="file-list" aria-label="Logs">
      <input
        type="search"
        aria-label="Filter the logs by pod, node or file"
        placeholder={`Filter ${plural(files.length, 'log')}`}
        onInput={({ currentTarget }) => setFilter(currentTarget.value)}
      />
      <div>
        {groups.map(([name, members]) => (
          <details key={name} open={unfolds || members.some(({ path }) => path === current)}>
            <summary>
              {name} <span>{members.length}</span>
            </summary>
            {members.map((file) => (
              <FileLink key={`${file.input} ${file.path}`} file={file} isCurrent={file.path === current} />
            ))}
          </details>
        ))}
      </div>
    </nav>
  );
}

function groupOf({ labels }: FileSummary): string {
  return labels.namespace ?? (labels.host || labels.systemd_unit ? 'Nodes and journals' : 'Other files');
}

function FileLink({ file, isCurrent }: { file: FileSummary; isCurrent: boolean }): JSX.Element {
  const { input, path, labels, size } = file;
  const fileName = path.split('/').at(-1)!;
  const run = fileName === 'current.log' ? undefined : (/previous/.exec(fileName)?.[0] ?? (labels.pod && fileName));

  return (
    <a href={fileLink(input, path)} title={path} aria-current={isCurrent ? 'page' : undefined}>
      {labels.container ?? labels.systemd_unit ?? fileName}{' '}
      <span>{[run, sizeText(size)].filter(Boolean).join(' · ')}</span>
      <span class="owner">{labels.pod ?? labels.host}</span>
    </a>
  );
}
