package io.tenon.connect.core.sink.mapping;

import static java.util.stream.Collectors.joining;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.sink.buffer.BufferedRecord;
import io.tenon.connect.core.sink.config.SinkOptions;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.text.Names;
import java.util.List;
import java.util.Set;
import org.apache.kafka.connect.errors.ConnectException;

/** Finds the columns by which a sink's options key a table. */
public final class TableKeys {
  private TableKeys() {}

  /** Throws {@link MisconfigurationException} if the table cannot be written by that key. */
  public static List<Integer> of(Table table, SinkOptions options) {
    if (options.keyMode() == SinkOptions.KeyMode.NONE) {
      return List.of();
    }
    List<Integer> key =
        options.keyFields().isEmpty()
            ? table.primaryKey()
            : options.keyFields().stream().map(field -> column(table, field)).toList();
    if (key.isEmpty() && (options.upserts() || options.deletes())) {
      throw new MisconfigurationException(
          table.name()
              + " has no primary key; add one, or name a unique key's columns in pk.fields");
    }
    if (options.insertMode() == SinkOptions.InsertMode.UPSERT
        && !table.uniqueKeys().contains(Set.copyOf(key))) {
      throw new MisconfigurationException(
          table.name()
              + " has no primary key or unique index on exactly "
              + names(table, key)
              + " that is not partial or deferrable; add one, or change pk.fields");
    }
    for (int column : key) {
      if (table.columns().get(column).computed()) {
        throw new MisconfigurationException(
            table.name()
                + " generates its key column "
                + Names.quote(table.columns().get(column).name())
                + ", so no record can give it; change pk.fields");
      }
    }
    return key;
  }

  /** Throws {@link MisconfigurationException} if the options give a new table no useful key. */
  public static void checkForNewTable(SinkOptions options) {
    if (options.upserts()
        && options.keyMode() == SinkOptions.KeyMode.RECORD_VALUE
        && options.keyFields().isEmpty()) {
      throw new MisconfigurationException(
          "a new table would have every field in its key, and no row would ever be updated; name"
              + " the key's fields in pk.fields");
    }
  }

  /**
   * The exception for a record that gives a key column no value.
   *
   * @param isNull whether the record has the field, with a null in it
   */
  static ConnectException missing(
      Table table, int column, BufferedRecord record, SinkOptions options, boolean isNull) {
    String problem =
        "the record's "
            + (options.keyMode() == SinkOptions.KeyMode.RECORD_VALUE && !record.deletes
                ? "value"
                : "key")
            + " has nothing for the key column "
            + Names.quote(table.columns().get(column).name())
            + " of "
            + table.name()
            + "; check pk.mode and pk.fields";
    if (record.deletes) {
      return new BadRecordException(
          problem
              + (record.isChangeEvent()
                  ? ", have REPLICA IDENTITY FULL put the column in \"before\""
                  : ", leave insert.mode out if a delete event comes before each tombstone")
              + ", or set delete.enabled=false");
    }
    // A table that generates its own keys is meant for inserts, so every other change event would
    // fail too.
    return options.policy().implied() && !isNull && table.columns().get(column).hasDefault()
        ? new MisconfigurationException(problem + RowAssemblers.OR_INSERT)
        : new BadRecordException(problem);
  }

  static String names(Table table, List<Integer> columns) {
    return columns.stream().map(table.columnNames()::get).collect(joining(", ", "(", ")"));
  }

  private static int column(Table table, String field) {
    int column = Names.indexOf(field, table.columnNames(), MisconfigurationException::new);
    if (column < 0) {
      throw new MisconfigurationException(
          table.name()
              + " has no key column "
              + Names.quote(field)
              + "; it has "
              + table.columnNames());
    }
    return column;
  }
}
