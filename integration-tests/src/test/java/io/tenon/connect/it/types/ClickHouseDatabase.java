package io.tenon.connect.it.types;

import static io.tenon.connect.it.fixture.SharedCluster.STACK;
import static java.util.stream.Collectors.joining;

import io.tenon.connect.it.fixture.SharedCluster;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A database of the shared ClickHouse server, as a sink's target. */
final class ClickHouseDatabase implements TypeStore {
  private final SharedCluster cluster;
  private final Map<String, String> connection;

  ClickHouseDatabase(SharedCluster cluster) {
    this.cluster = cluster;
    connection = cluster.onClickHouse(new HashMap<>());
  }

  @Override
  public void execute(String sql) {
    rows(sql);
  }

  @Override
  public List<String> rows(String sql) {
    return STACK.clickHouse().rows(cluster.name, sql);
  }

  /** Each column is Nullable if its type allows that, because a row has only one value. */
  @Override
  public String create(String table, List<String> columns) {
    return columns.stream()
        .map(
            column ->
                ", "
                    + column
                    + (column.matches("\\w+ (Array|Map|Geometry|Variant|Dynamic).*")
                        ? ""
                        : " NULL"))
        .collect(
            joining(
                "",
                "CREATE TABLE " + table + " (id Int32",
                ", _version UInt64, _deleted UInt8) ENGINE = ReplacingMergeTree(_version, _deleted)"
                    + " ORDER BY id"));
  }

  /** A column whose name starts with "binary" is shown in hex. A source pads its {@code char}. */
  @Override
  public String select(String table, String column, String type) {
    String text =
        column.startsWith("binary") ? "concat('\\\\x', lower(hex(%s)))" : "trimRight(toString(%s))";
    return "SELECT id, " + text.formatted(column) + " FROM " + table + " FINAL";
  }

  @Override
  public String typeOf(String table, String column) {
    return String.join(
            "",
            rows(
                "SELECT type FROM system.columns WHERE database = currentDatabase() AND table = '%s' AND name = '%s'"
                    .formatted(table, column)))
        .replaceFirst("^Nullable\\((.*)\\)$", "$1");
  }

  @Override
  public Map<String, String> sink(Map<String, String> config) {
    config.keySet().removeIf(option -> option.startsWith("connection."));
    config.putAll(connection);
    return config;
  }
}
