package io.tenon.connect.core.sink.append;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.record.SchemaPlans;
import io.tenon.connect.core.sink.buffer.BufferedRecord;
import io.tenon.connect.core.sink.buffer.RecordSchema;
import io.tenon.connect.core.sink.config.AppendOptions;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.text.NameQuoting;
import io.tenon.connect.core.value.Coercion;
import io.tenon.connect.core.value.Numbers;
import io.tenon.connect.core.value.ValueType;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.jspecify.annotations.Nullable;

/** Gives the rows of a versioned table their versions and delete flags, and checks their keys. */
public final class ReplacingStamper {
  private static final int OFFSET_BITS = 48;

  private final Table table;
  private final Table.Versioning versioning;
  private final long generation;
  private final Coercion schemaless;
  private final SchemaPlans<Coercion> withSchema;
  private final Object[] flags;
  private @Nullable RecordSchema checkedKey;

  public ReplacingStamper(Table table, Table.Versioning versioning, AppendOptions options) {
    this.table = table;
    this.versioning = versioning;
    generation = (long) options.generation() << OFFSET_BITS;
    ValueType type = table.columns().get(versioning.version()).type();
    schemaless = type.from(null);
    withSchema = new SchemaPlans<>(type::from);
    flags =
        versioning.deleted() < 0
            ? new Object[0]
            : Stream.of(0L, 1L)
                .map(table.columns().get(versioning.deleted()).type().from(null)::apply)
                .toArray();
  }

  /** Whether {@code a} is the older version. A coerced one is a Long or a BigInteger. */
  public static boolean isBefore(Object a, Object b) {
    return (a instanceof Long x && b instanceof Long y)
        ? x < y
        : Numbers.toDecimal(a).compareTo(Numbers.toDecimal(b)) < 0;
  }

  /** Makes a delete of a row that has been stamped. */
  public void markDeleted(@Nullable Object[] row) {
    requireDeletes();
    row[versioning.deleted()] = flags[1];
  }

  public Object version(@Nullable Object[] row) {
    return requireNonNull(row[versioning.version()]);
  }

  public void stamp(BufferedRecord record, @Nullable Object[] row, BitSet mentioned) {
    if (record.deletes) {
      requireDeletes();
    }
    Object version = versionOf(record);
    Object given = row[versioning.version()];
    if (given != null && !given.equals(version)) {
      throw new MisconfigurationException(
          "records have a field for "
              + name(versioning.version())
              + ", the version column of "
              + table.name()
              + "; name it in version.field, or leave it out with field.exclude.list");
    }
    row[versioning.version()] = version;
    mentioned.set(versioning.version());
    int flag = versioning.deleted();
    if (flag >= 0) {
      if (record.deletes || row[flag] == null) {
        row[flag] = flags[record.deletes ? 1 : 0];
      } else if (!flags[0].equals(row[flag]) && !flags[1].equals(row[flag])) {
        throw new BadRecordException("the delete flag " + name(flag) + " must be 0 or 1");
      }
      mentioned.set(flag);
    }
  }

  /** The table must tell rows apart just as the records' keys do. */
  public void checkRecordKey(List<Integer> key, BitSet fromKey, BitSet mentioned) {
    for (int column : key) {
      if (!fromKey.get(column)
          && (mentioned.get(column) || table.columns().get(column).hasDefault())) {
        throw outsideKey(column);
      }
    }
    for (int column = fromKey.nextSetBit(0); column >= 0; column = fromKey.nextSetBit(column + 1)) {
      if (!versioning.ordering().contains(column)) {
        throw new MisconfigurationException(
            table.name()
                + " is not ordered by "
                + name(column)
                + ", which is in the records' key, so rows of different keys would replace one"
                + " another; add it to ORDER BY, or name the true key in pk.fields");
      }
    }
  }

  /**
   * With {@code pk.mode=record_value} and no {@code pk.fields}, the record's key still shows what
   * the true one is.
   */
  public void checkUnusedKey(List<Integer> key, RecordSchema recordKey) {
    if (!recordKey.equals(checkedKey)) {
      for (int column : key) {
        if (recordKey.names.stream()
            .noneMatch(table.columns().get(column).name()::equalsIgnoreCase)) {
          throw outsideKey(column);
        }
      }
      checkedKey = recordKey;
    }
  }

  /**
   * A source that logs only a deleted row's key sends nulls and zeros for the rest, so those are
   * not {@code trusted}.
   */
  public void requireIdentity(BufferedRecord record, BitSet mentioned, BitSet trusted) {
    for (int column : versioning.identity()) {
      if (!mentioned.get(column) || !trusted.get(column)) {
        throw new BadRecordException(
            "the record has nothing for "
                + name(column)
                + ", by which "
                + table.name()
                + " places its rows"
                + (record.deletes
                    ? "; a delete must give it in its key or in \"before\", which needs REPLICA"
                        + " IDENTITY FULL on a PostgreSQL source"
                    : ""));
      }
    }
  }

  public void requireDeletes() {
    if (!versioning.obstacleToDeletes().isEmpty()) {
      throw new BadRecordException(
          "the delete cannot be applied: " + versioning.obstacleToDeletes());
    }
  }

  private Object versionOf(BufferedRecord record) {
    SchemaAndValue given = record.version;
    try {
      if (given == null) {
        return schemaless.apply(generation + record.kafkaVersion);
      }
      return (given.schema() == null ? schemaless : withSchema.get(given.schema()))
          .apply(given.value());
    } catch (BadRecordException e) {
      throw e.at("the version for " + name(versioning.version()) + " in " + table.name());
    }
  }

  private String name(int column) {
    return NameQuoting.quote(table.columns().get(column).name());
  }

  private MisconfigurationException outsideKey(int column) {
    return new MisconfigurationException(
        table.name()
            + " is ordered by "
            + name(column)
            + ", which is not in the records' key, so a change to it would leave the old row in"
            + " place; order the table by the key alone, or list the column in"
            + " immutable.columns");
  }
}
