package io.tenon.connect.core.join;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.Retry;
import io.tenon.connect.core.failure.TaskFailure;
import io.tenon.connect.core.record.Envelope;
import io.tenon.connect.core.record.FieldPath;
import io.tenon.connect.core.record.Position;
import io.tenon.connect.core.record.Records;
import io.tenon.connect.core.stage.Results;
import io.tenon.connect.core.value.Rows;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.connect.connector.ConnectRecord;
import org.jspecify.annotations.Nullable;

/**
 * Joins records to a table, alone or a batch at a time. Each task needs its own. Only a fault of a
 * record itself is one that Connect may tolerate; any other leaves here as a {@link TaskFailure}.
 */
public final class Join {
  private final JoinOptions options;
  private final LookupTable table;
  private final List<KeyPart> keyParts = new ArrayList<>();
  private LookupTable.@Nullable Signature bound;
  private @Nullable JoinOutput output;
  private int keysInAQuestion = Integer.MAX_VALUE;

  /**
   * Until then, a record with no timestamp, or one in the future, does not wait for a late row.
   * Each of a poll's would take the whole wait, and the consumer would lose its place in the group.
   */
  private long impatientUntil;

  public Join(JoinOptions options, LookupTable table) {
    this.options = options;
    this.table = table;
  }

  /** The joined record, or null if it is filtered out. */
  public <R extends ConnectRecord<R>> @Nullable R apply(R record) {
    Single<R> single = new Single<>();
    long start = options.lateRowMs() == 0 ? 0 : System.currentTimeMillis();
    applyAll(List.of(record), single);
    if (start != 0 && System.currentTimeMillis() - start >= options.lateRowMs()) {
      impatientUntil = System.currentTimeMillis() + options.lateRowMs();
    }
    if (single.rejection != null) {
      throw single.rejection.at(Position.of(record));
    }
    return single.result;
  }

  public <R extends ConnectRecord<R>> void applyAll(List<R> records, Results<R> results) {
    int index = 0;
    try {
      long start = options.lateRowMs() == 0 ? 0 : System.currentTimeMillis();
      List<Probe> probes = new ArrayList<>(records.size());
      for (; index < records.size(); index++) {
        probes.add(probe(records.get(index), start));
      }
      Search search = new Search(probes, table, options, keysInAQuestion);
      int rowsHeld = 0;
      for (index = 0; index < probes.size(); index++) {
        Probe probe = probes.get(index);
        if (index > 0 && (probe.key != null || rowsHeld > LookupTable.MAX_ROWS)) {
          results.flush();
          rowsHeld = 0;
        }
        if (probe.key != null) {
          search.settle(index);
        }
        emit(index, records.get(index), probe, results);
        rowsHeld += probe.matches.size();
        probe.matches = List.of();
      }
      keysInAQuestion = search.longest();
    } catch (RuntimeException e) {
      throw new TaskFailure(Position.of(records.get(index)), e);
    }
  }

  private Probe probe(ConnectRecord<?> record, long start) {
    Probe probe = new Probe();
    Object value = record.value();
    Envelope.Kind kind = Envelope.kindOf(value);
    if (value == null || kind == Envelope.Kind.DELETE || kind == Envelope.Kind.OTHER) {
      return probe;
    }
    try {
      probe.enveloped = kind == Envelope.Kind.WRITE;
      Object row = probe.enveloped ? Envelope.after(value) : value;
      Rows.require(row);
      probe.row = row;
      probe.key = key(record, row);
      long stamp = requireNonNullElse(record.timestamp(), Long.MAX_VALUE);
      long wait = stamp > start && start < impatientUntil ? 0 : options.lateRowMs();
      probe.deadline = Math.max(0, Math.min(start, stamp)) + wait;
    } catch (BadRecordException e) {
      probe.reject(e);
    }
    return probe;
  }

  /** Null for a key that needs no query to be a miss. */
  private Object @Nullable [] key(ConnectRecord<?> record, Object row) {
    LookupTable.Signature signature =
        bound == null ? bind(new Retry(options.retry()).call(table::signature)) : bound;
    Object[] key = new Object[keyParts.size() + (signature.timed() ? 1 : 0)];
    for (int i = 0; i < keyParts.size(); i++) {
      Object part = keyParts.get(i).read(record, row);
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
      key[keyParts.size()] = record.timestamp();
    }
    return key;
  }

  private LookupTable.Signature bind(LookupTable.Signature signature) {
    keyParts.clear();
    for (int i = 0; i < options.on().size(); i++) {
      keyParts.add(
          new KeyPart(FieldPath.parse(options.on().get(i).path()), signature.keyTypes().get(i)));
    }
    output =
        new JoinOutput(
            signature.columns(), options.into(), options.matches() == JoinOptions.Matches.ARRAY);
    bound = signature;
    return signature;
  }

  @SuppressWarnings("ReferenceEquality") // A table gives the same signature until it changes.
  private <R extends ConnectRecord<R>> void emit(
      int index, R record, Probe probe, Results<R> results) {
    if (probe.signature != null && probe.signature != bound) {
      bind(probe.signature);
    }
    BadRecordException rejection =
        probe.rejection == null ? objection(probe.matches) : probe.rejection;
    Object row = probe.row;
    if (rejection != null) {
      results.reject(index, rejection);
    } else if (row == null) {
      results.add(index, record);
    } else if (probe.matches.isEmpty() && options.inner()) {
      if (options.tombstonesFiltered()) {
        results.add(index, Records.withValue(record, null));
      }
    } else if (options.matches() == JoinOptions.Matches.EACH && probe.matches.size() > 1) {
      for (int i = 0; i < probe.matches.size(); i++) {
        results.add(index, joined(record, row, probe.enveloped, probe.matches.subList(i, i + 1)));
      }
    } else {
      results.add(index, joined(record, row, probe.enveloped, probe.matches));
    }
  }

  private @Nullable BadRecordException objection(List<@Nullable Object[]> matches) {
    if (matches.size() > 1 && options.matches() == JoinOptions.Matches.FAIL) {
      return new BadRecordException(
          "several rows of "
              + table.signature().table()
              + " match; join on columns that are unique, or set multiple.matches");
    }
    return matches.size() > LookupTable.MAX_ROWS ? LookupTable.tooManyRows() : null;
  }

  private <R extends ConnectRecord<R>> R joined(
      R record, Object row, boolean enveloped, List<@Nullable Object[]> matches) {
    JoinOutput writer = requireNonNull(output);
    Object joined = writer.join(row, matches);
    return Records.withValue(
        record, enveloped ? writer.replaceAfter(record.value(), joined) : joined);
  }

  /** The outcome of a transform's one record. */
  private static final class Single<R> implements Results<R> {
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
