package io.tenon.connect.core.sink.append;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.sink.buffer.BufferedRecord;
import io.tenon.connect.core.sink.buffer.RecordSchema;
import io.tenon.connect.core.sink.config.AppendOptions;
import io.tenon.connect.core.sink.config.SinkOptions;
import io.tenon.connect.core.sink.mapping.InPlaceStamper;
import io.tenon.connect.core.sink.mapping.RowStamper;
import io.tenon.connect.core.sink.mapping.TargetTable;
import io.tenon.connect.core.sink.mapping.VersionColumn;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.text.Names;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Stamps the version and the delete flag for a table that keeps the newest row of each key, such as
 * ClickHouse's ReplacingMergeTree. It also refuses records that such a table would merge wrongly.
 */
public final class ReplacingStamper implements RowStamper {
  private static final int OFFSET_BITS = 48;

  private final Table table;
  private final List<Integer> key;
  private final SinkOptions options;
  private final Table.Versioning versioning;
  private final VersionColumn versionColumn;
  private final long generation;

  /** The coerced values of the delete flag, for a live row and for a deleted one. */
  private final Object[] flags;

  private @Nullable RecordSchema checkedKey;

  /** A table that only takes inserts needs none of these rules. */
  public static RowStamper.Factory factory(AppendOptions appends) {
    return (target, options) -> {
      Table.Versioning versioning = target.versioning();
      if (versioning != null && target.hasNoKey()) {
        return new RowIdStamper(target, versioning, (long) appends.generation() << OFFSET_BITS);
      }
      return versioning == null
          ? new InPlaceStamper(target)
          : new ReplacingStamper(target, options, versioning, appends.generation());
    };
  }

  /** What {@code version.generation} adds to each version from Kafka. */
  public static long baseOf(int generation) {
    return (long) generation << OFFSET_BITS;
  }

  private ReplacingStamper(
      TargetTable target, SinkOptions options, Table.Versioning versioning, int generation) {
    this.options = options;
    this.versioning = versioning;
    this.generation = baseOf(generation);
    table = target.table();
    key = target.key();
    versionColumn = target.versionColumn();
    flags =
        versioning.deleted() < 0
            ? new Object[0]
            : Stream.of(0L, 1L)
                .map(table.columns().get(versioning.deleted()).type().from(null)::apply)
                .toArray();
  }

  @Override
  public boolean replacesWholeRows() {
    return true;
  }

  @Override
  public void markDeleted(@Nullable Object[] row) {
    requireDeletes();
    row[versioning.deleted()] = flags[1];
  }

  @Override
  public void stamp(BufferedRecord record, @Nullable Object[] row, BitSet mentioned) {
    if (record.deletes) {
      requireDeletes();
    }
    Object version =
        record.version() == null
            ? versionColumn.coerce(null, generation + record.kafkaVersion)
            : versionColumn.coerce(record.version());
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

  @Override
  public void checkRecordKey(BufferedRecord record, BitSet fromKey, BitSet mentioned) {
    if (options.keyMode() == SinkOptions.KeyMode.RECORD_KEY) {
      checkKeyColumns(fromKey, mentioned);
    } else if (options.keyFields().isEmpty() && !record.key.names.isEmpty()) {
      checkUnusedKey(record.key);
    }
  }

  private void checkKeyColumns(BitSet fromKey, BitSet mentioned) {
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
  private void checkUnusedKey(RecordSchema recordKey) {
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

  @Override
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

  @Override
  public void requireDeletes() {
    if (!versioning.obstacleToDeletes().isEmpty()) {
      throw new BadRecordException(
          "the delete cannot be applied: " + versioning.obstacleToDeletes());
    }
  }

  private String name(int column) {
    return Names.quote(table.columns().get(column).name());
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
