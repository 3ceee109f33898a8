package io.tenon.connect.clickhouse.table;

import io.tenon.connect.clickhouse.config.ClickHouseSinkOptions;
import io.tenon.connect.clickhouse.connection.ClickHouseSyntax;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.sink.config.SinkOptions;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.text.Names;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds a ReplacingMergeTree's key, version column and delete flag, and checks that the table can
 * take upserts. The engine replaces a row only with a row of the same sorting key and partition. If
 * either depended on a column that can change, a stale row would stay, so such a table is refused
 * with a {@link MisconfigurationException}.
 */
public final class ReplacingMergeTree {
  private static final String ENGINE = "ReplacingMergeTree";
  private static final String WANTED =
      "; upserts need ENGINE = ReplacingMergeTree(_version, is_deleted), with _version UInt64 and"
          + " is_deleted UInt8";

  private final TableMetadata table;
  private final SinkOptions options;
  private final List<Integer> immutable;
  private final int version;
  private final int deleted;
  private final List<Integer> ordering;
  private final List<Integer> key;
  private final Set<Integer> identity = new TreeSet<>();

  private String obstacleToDeletes = "";

  private ReplacingMergeTree(TableMetadata table, ClickHouseSinkOptions all, SinkOptions options) {
    this.table = table;
    this.options = options;
    // A replicated engine's path and replica come first, as literals.
    List<Integer> arguments =
        columns(
            ClickHouseSyntax.arguments(table.engineClauses()).stream()
                .filter(text -> !text.startsWith("'"))
                .map(ClickHouseSyntax::unquote));
    checkEngine(arguments);
    version = arguments.get(0);
    deleted = arguments.size() > 1 ? arguments.get(1) : -1;
    immutable = columns(all.immutableColumns().stream());
    ordering =
        columns(bareItems(table.sortingKey())).stream()
            .filter(column -> !field(column).computed())
            .toList();
    key =
        options.keyFields().isEmpty()
            ? ordering.stream().filter(column -> !immutable.contains(column)).toList()
            : columns(options.keyFields().stream());
    checkKey();
    identity.addAll(key);
    requireImmutable(
        sourcesOf(table.sortingKey()),
        "ordered",
        "a change to it would leave the old row in place");
    requireImmutable(
        sourcesOf(table.partitionKey()),
        "partitioned",
        "merges would never remove a changed or deleted row");
    if (options.deletes()) {
      checkDeletes();
    }
  }

  /** Returns null if the sink only inserts. */
  public static @Nullable ReplacingMergeTree of(TableMetadata table, ClickHouseSinkOptions all) {
    SinkOptions upserts = all.sink().upserts() ? all.sink() : all.sink().forEvents(true);
    return upserts == null ? null : new ReplacingMergeTree(table, all, upserts);
  }

  List<Integer> key() {
    return key;
  }

  Table.Versioning versioning() {
    return new Table.Versioning(
        version, deleted, ordering, List.copyOf(identity), obstacleToDeletes);
  }

  private void checkEngine(List<Integer> arguments) {
    if (!table.engine().endsWith(ENGINE)) {
      throw refusal("is a " + table.engine() + WANTED);
    } else if (arguments.isEmpty()) {
      throw refusal("has no version column" + WANTED);
    }
    for (int column : arguments) {
      if (field(column).computed()) {
        throw refusal(
            "computes "
                + name(column)
                + ", which must come from the record; give it no expression but a DEFAULT");
      }
    }
    TableMetadata.Field versions = field(arguments.get(0));
    if (options.versionField().isEmpty() && !versions.type().matches("U?Int(64|128|256)")) {
      throw refusal(
          "has a version column of type "
              + versions.type()
              + ", which is not for offsets; set version.field, or make it UInt64");
    }
  }

  private void checkDeletes() {
    try {
      if (deleted < 0) {
        throw refusal("has no delete flag" + WANTED + ", or delete.enabled=false");
      }
      requireImmutable(
          ttlColumns(), "expired", "a delete could expire before its row, and bring that back");
    } catch (MisconfigurationException e) {
      if (options.requiresDeletes()) {
        throw e;
      }
      obstacleToDeletes = String.valueOf(e.getMessage());
    }
  }

  private void checkKey() {
    if (key.isEmpty()) {
      throw refusal("is ordered by no key column, and upserts need a key; add one to ORDER BY");
    }
    for (int column : key) {
      if (!ordering.contains(column)) {
        throw refusal(
            "is not ordered by the key column "
                + name(column)
                + " itself, so rows of different keys would replace one another; add it to ORDER"
                + " BY");
      }
    }
  }

  private void requireImmutable(Set<Integer> columns, String placed, String harm) {
    for (int column : columns) {
      if (!key.contains(column) && !immutable.contains(column)) {
        throw refusal(
            "is "
                + placed
                + " by "
                + name(column)
                + ", which is not in the key, so "
                + harm
                + "; use the key alone, or list the column in "
                + ClickHouseSinkOptions.IMMUTABLE);
      }
      identity.add(column);
    }
  }

  /**
   * The columns that the table's TTL depends on. The version and the delete flag are left out,
   * because every delete has them.
   */
  private Set<Integer> ttlColumns() {
    Set<Integer> columns = new TreeSet<>();
    table.ttlRules().forEach(rule -> columns.addAll(sourcesOf(rule)));
    columns.removeAll(List.of(version, deleted));
    return columns;
  }

  /**
   * The columns that an expression depends on, with each computed column replaced by its inputs.
   */
  private Set<Integer> sourcesOf(String expression) {
    Set<Integer> sources = new TreeSet<>();
    Set<Integer> seen = new HashSet<>();
    for (Deque<String> words = new ArrayDeque<>(ClickHouseSyntax.names(expression));
        !words.isEmpty(); ) {
      int column = table.columnNames().indexOf(words.remove());
      if (column >= 0 && seen.add(column)) {
        List<String> inputs = ClickHouseSyntax.names(field(column).expression());
        if (field(column).computed() && inputs.stream().anyMatch(table.columnNames()::contains)) {
          words.addAll(inputs);
        } else {
          sources.add(column);
        }
      }
    }
    return sources;
  }

  /**
   * The items of a sorting key, with no brackets or directions. The server keeps the brackets of
   * {@code ORDER BY (id)}.
   */
  private static Stream<String> bareItems(String key) {
    return ClickHouseSyntax.items(key).stream()
        .map(item -> item.replaceFirst(" (ASC|DESC)$", ""))
        .flatMap(
            item ->
                item.startsWith("(")
                        && item.equals(
                            "("
                                + String.join(", ", ClickHouseSyntax.items(item.substring(1)))
                                + ")")
                    ? bareItems(item.substring(1))
                    : Stream.of(ClickHouseSyntax.unquote(item)));
  }

  /** Names that the table lacks are left out. */
  private List<Integer> columns(Stream<String> names) {
    return names
        .map(name -> Names.indexOf(name, table.columnNames(), MisconfigurationException::new))
        .filter(column -> column >= 0)
        .toList();
  }

  private TableMetadata.Field field(int column) {
    return table.columns().get(column);
  }

  private String name(int column) {
    return Names.quote(field(column).name());
  }

  private MisconfigurationException refusal(String problem) {
    return new MisconfigurationException(table.name() + " " + problem);
  }
}
