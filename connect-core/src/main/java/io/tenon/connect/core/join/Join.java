package io.tenon.connect.core.join;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.core.cdc.BeforeImage;
import io.tenon.connect.core.cdc.Envelope;
import io.tenon.connect.core.cdc.Operation;
import io.tenon.connect.core.changelog.FilteredRow;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.Retrier;
import io.tenon.connect.core.failure.TaskFailure;
import io.tenon.connect.core.record.FieldPath;
import io.tenon.connect.core.record.RecordPosition;
import io.tenon.connect.core.stage.StageOutput;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.core.value.Keys;
import io.tenon.connect.core.value.Rows;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.jspecify.annotations.Nullable;

/**
 * Joins records to a table, singly or in batches. Each task needs its own instance. Connect may
 * tolerate only a bad record, so every other failure is thrown as a {@link TaskFailure}.
 */
final class Join {
  private final JoinOptions options;
  private final LookupTable table;
  private final Clock clock;
  private final JoinedRecords joined;
  private final List<JoinKeyReader> keyReaders = new ArrayList<>();
  private LookupTable.@Nullable Signature boundSignature;
  private @Nullable JoinOutput output;
  private int maxKeysPerQuery = Integer.MAX_VALUE;

  /**
   * Until this time, a record whose timestamp is missing or in the future does not wait for a late
   * row. It is set when a transform's wait times out. Otherwise each such record of a poll would
   * wait for the whole timeout, and the task would exceed {@code max.poll.interval.ms}.
   */
  private long skipLateRowWaitUntil;

  Join(JoinOptions options, LookupTable table, Clock clock) {
    this.options = options;
    this.table = table;
    this.clock = clock;
    joined = new JoinedRecords(options, table);
  }

  /** The joined record, or null if it is filtered out. */
  <R extends ConnectRecord<R>> @Nullable R apply(R record) {
    SingleOutput<R> single = new SingleOutput<>();
    long start = options.lateRowMs() == 0 ? 0 : clock.millis();
    applyAll(List.of(record), single);
    if (options.lateRowMs() > 0 && clock.millis() - start >= options.lateRowMs()) {
      skipLateRowWaitUntil = clock.millis() + options.lateRowMs();
    }
    if (single.rejection != null) {
      throw single.rejection.at(RecordPosition.of(record));
    }
    return single.result;
  }

  <R extends ConnectRecord<R>> void applyAll(List<R> records, StageOutput<R> results) {
    int index = 0;
    try {
      long start = options.lateRowMs() == 0 ? 0 : clock.millis();
      // Each record's request is followed by the request for its former row, if it has one.
      List<LookupRequest> requests = new ArrayList<>(records.size());
      for (; index < records.size(); index++) {
        LookupRequest request = request(records.get(index), start);
        requests.add(request);
        if (request.former != null) {
          requests.add(request.former);
        }
      }
      BatchLookup lookup = new BatchLookup(requests, table, options, maxKeysPerQuery, clock);
      int rowsHeld = 0;
      int front = 0;
      for (index = 0; index < records.size(); index++) {
        LookupRequest request = requests.get(front);
        if (index > 0 && (request.pendingKey != null || rowsHeld > LookupTable.MAX_ROWS)) {
          results.flush();
          rowsHeld = 0;
        }
        front = resolve(lookup, request, front);
        emit(index, records.get(index), request, results);
        rowsHeld += request.releaseMatches();
      }
      maxKeysPerQuery = lookup.maxKeys();
    } catch (RuntimeException e) {
      throw new TaskFailure(RecordPosition.of(records.get(index)), e);
    }
  }

  /**
   * Resolves the record whose request is at {@code front}, and returns the index of the next
   * record's request.
   */
  @SuppressWarnings("ReferenceEquality") // A table gives the same signature until it changes.
  private static int resolve(BatchLookup lookup, LookupRequest request, int front) {
    LookupRequest former = request.former;
    if (request.pendingKey != null) {
      lookup.resolve(front);
    }
    if (former == null) {
      return front + 1;
    }
    lookup.resolve(front + 1);
    // Both rows of a change event must get the same columns. A topic's table can gain a column
    // between two lookups, so both rows are looked up again until their signatures agree.
    while (request.signature != null
        && former.signature != null
        && request.signature != former.signature) {
      request.pendingKey = request.originalKey;
      former.pendingKey = former.originalKey;
      lookup.resolve(front);
      lookup.resolve(front + 1);
    }
    return front + 2;
  }

  private LookupRequest request(ConnectRecord<?> record, long start) {
    LookupRequest request = new LookupRequest();
    Object value = record.value();
    Operation operation = Envelope.operationOf(value);
    if ((value == null && FilteredRow.of(record) == null)
        || (operation != null && !operation.isRowChange())) {
      return request;
    } else if (boundSignature == null) {
      bind(new Retrier(options.retry(), clock).call(table::signature));
    }
    try {
      if (value != null && operation != Operation.DELETE) {
        Object row = operation == null ? value : Envelope.after(value);
        Rows.require(row);
        request.start(row, key(record, row));
        long stamp = requireNonNullElse(record.timestamp(), Long.MAX_VALUE);
        long wait = stamp > start && start < skipLateRowWaitUntil ? 0 : options.lateRowMs();
        request.deadline = Math.max(0, Math.min(start, stamp)) + wait;
      }
      if (operation != null) {
        request.beforeImage = BeforeImage.of(record, record.key(), value);
        request.former =
            request.beforeImage == BeforeImage.WHOLE ? formerRequest(record, request) : null;
      }
    } catch (BadRecordException e) {
      request.reject(e);
    }
    return request;
  }

  /**
   * Returns the request for a change event's former row, or null if that row has the new row's key.
   * The request never waits for a late row.
   */
  private @Nullable LookupRequest formerRequest(ConnectRecord<?> record, LookupRequest ofNewRow) {
    Object before = requireNonNull(Envelope.before(record.value()));
    LookupRequest former = new LookupRequest();
    try {
      former.start(before, key(record, before));
    } catch (BadRecordException e) {
      former.reject(e);
      return former;
    }
    return ofNewRow.row != null && isSameKey(former.pendingKey, ofNewRow.pendingKey)
        ? null
        : former;
  }

  private static boolean isSameKey(Object @Nullable [] a, Object @Nullable [] b) {
    if (a == null || b == null) {
      return a == null && b == null;
    }
    return Keys.identity(a).equals(Keys.identity(b));
  }

  /** Returns the coerced key, or null if the key can match no row and so needs no query. */
  private Object @Nullable [] key(ConnectRecord<?> record, Object row) {
    LookupTable.Signature signature = requireNonNull(boundSignature);
    Object[] key = new Object[keyReaders.size() + (signature.timed() ? 1 : 0)];
    for (int i = 0; i < keyReaders.size(); i++) {
      Object part = keyReaders.get(i).read(record, row);
      if (part == null || LookupTable.NO_MATCH.equals(part)) {
        return null;
      }
      key[i] = part;
    }
    if (signature.timed()) {
      if (record.timestamp() == null) {
        throw new BadRecordException(
            "the record has no timestamp by which to choose a version of its row");
      }
      key[keyReaders.size()] = record.timestamp();
    }
    return key;
  }

  private void bind(LookupTable.Signature signature) {
    keyReaders.clear();
    for (int i = 0; i < options.on().size(); i++) {
      keyReaders.add(
          new JoinKeyReader(
              FieldPath.parse(options.on().get(i).path()), signature.keyTypes().get(i)));
    }
    output =
        new JoinOutput(
            signature.columns(), options.into(), options.matches() == JoinOptions.Matches.ARRAY);
    boundSignature = signature;
  }

  @SuppressWarnings("ReferenceEquality") // A table gives the same signature until it changes.
  private <R extends ConnectRecord<R>> void emit(
      int index, R record, LookupRequest request, StageOutput<R> results) {
    LookupTable.Signature answered =
        request.signature == null && request.former != null
            ? request.former.signature
            : request.signature;
    if (answered != null && answered != boundSignature) {
      bind(answered);
    }
    List<R> made;
    try {
      made = joined.of(record, request, output);
    } catch (BadRecordException e) {
      results.reject(index, e);
      return;
    }
    for (R result : made) {
      results.add(index, result);
    }
  }

  /** The outcome of a transform's one record. */
  private static final class SingleOutput<R> implements StageOutput<R> {
    @Nullable R result;
    @Nullable BadRecordException rejection;

    @Override
    public void add(int index, R joined) {
      result = joined;
    }

    @Override
    public void reject(int index, BadRecordException cause) {
      rejection = cause;
    }

    @Override
    public void flush() {}
  }
}
