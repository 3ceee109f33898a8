package io.tenon.connect.core.sink.mapping;

import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.sink.config.RowOptions;
import io.tenon.connect.core.sink.config.SinkOptions;
import io.tenon.connect.core.table.Column;
import io.tenon.connect.core.table.MergeFunction;
import io.tenon.connect.core.table.MergeSpec;
import io.tenon.connect.core.table.StaleFlag;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.text.Names;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Binds {@code merge.functions} and the version to a table's columns. */
public final class MergeSpecResolver {
  private MergeSpecResolver() {}

  /** Throws {@link OptionException} if the table does not fit them. */
  public static MergeSpec of(Table table, List<Integer> key, SinkOptions options) {
    RowOptions rows = options.rows();
    int version =
        rows.versionColumn().isEmpty()
            ? -1
            : required(table, rows.versionColumn(), SinkOptions.VERSION_FIELD);
    if (key.contains(version)) {
      throw new OptionException(
          SinkOptions.VERSION_FIELD,
          "the version is part of the key of " + table.name() + ", so no two versions ever meet");
    }
    Map<Integer, MergeFunction> functions = new HashMap<>();
    rows.functions()
        .forEach(
            (name, function) -> {
              if (!name.equals(RowOptions.OTHERS)) {
                int column = required(table, name, RowOptions.FUNCTIONS);
                if (key.contains(column) || column == version) {
                  throw new OptionException(
                      RowOptions.FUNCTIONS,
                      Names.quote(name)
                          + " is the key or the version of "
                          + table.name()
                          + ", and takes no function");
                }
                functions.put(column, function);
              }
            });
    IntStream.range(0, table.columns().size())
        .filter(
            column ->
                !key.contains(column)
                    && column != version
                    && column != StaleFlag.indexIn(table)
                    && !table.columns().get(column).computed())
        .forEach(
            column ->
                functions.putIfAbsent(
                    column, rows.functions().getOrDefault(RowOptions.OTHERS, MergeFunction.LAST)));
    functions.values().removeIf(MergeFunction.LAST::equals);
    functions.forEach(
        (column, function) -> checkType(table, table.columns().get(column), function));
    return new MergeSpec(functions, version);
  }

  private static void checkType(Table table, Column column, MergeFunction function) {
    if (function.adds()
        && column.category() != Column.Category.EXACT
        && column.category() != Column.Category.APPROXIMATE) {
      throw new OptionException(
          RowOptions.FUNCTIONS,
          Names.quote(column.name())
              + " of "
              + table.name()
              + " is not a number that this database can add to");
    }
  }

  private static int required(Table table, String name, String option) {
    int column = indexOf(table, name, option);
    if (column < 0 || table.columns().get(column).computed()) {
      throw new OptionException(
          option,
          table.name()
              + " has no column "
              + Names.quote(name)
              + " to write; it has "
              + table.columnNames());
    }
    return column;
  }

  private static int indexOf(Table table, String name, String option) {
    return Names.indexOf(
        name, table.columnNames(), problem -> new OptionException(option, problem));
  }
}
