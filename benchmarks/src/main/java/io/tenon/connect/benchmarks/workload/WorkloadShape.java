package io.tenon.connect.benchmarks.workload;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * How a workload's orders are encoded, and how they are spread over topics, partitions and tasks.
 */
public enum WorkloadShape {
  PLAIN("", 1, 1, 1, 1),
  AVRO(", Avro", 1, 1, 1, 1),
  /** A record has the fields of ten orders. */
  WIDE(", 100 columns", 10, 1, 1, 1),
  MANY_TABLES(", 50 tables", 1, 50, 1, 1),
  MANY_PARTITIONS(", 24 partitions", 1, 1, 24, 1),
  TWO_TASKS(", two tasks", 1, 1, 2, 2);

  public static final List<WorkloadShape> VARIANTS =
      List.of(AVRO, WIDE, MANY_TABLES, MANY_PARTITIONS, TWO_TASKS);
  private static final Pattern JSON_NAME = Pattern.compile("\"(\\w+)\":");
  private static final Pattern COLUMN_NAME = Pattern.compile("(?:^|, )(\\w+) ");
  private static final Pattern SCHEMA_NAME = Pattern.compile("\"field\":\"(\\w+)\"");

  public final String label;
  final int ordersPerRecord;
  final int tables;

  /** The number of partitions of each topic. */
  final int partitions;

  public final int tasks;

  WorkloadShape(String label, int ordersInARecord, int tables, int partitions, int tasks) {
    this.label = label;
    this.ordersPerRecord = ordersInARecord;
    this.tables = tables;
    this.partitions = partitions;
    this.tasks = tasks;
  }

  /** Returns the column definitions of a whole record, given those of one order. */
  public String columns(String ofOrder) {
    return repeated(COLUMN_NAME, copy -> copy == 0 ? ofOrder : ofOrder.replace(" PRIMARY KEY", ""));
  }

  /** Returns the record's schema, in the notation of Kafka's JsonConverter. */
  String schema() {
    return ShopOrder.struct(repeated(SCHEMA_NAME, copy -> ShopOrder.FIELDS));
  }

  String json(long id, long seq) {
    return ordersPerRecord == 1
        ? ShopOrder.of(id, seq).json()
        : "{"
            + repeated(
                JSON_NAME, copy -> ShopOrder.of(id, seq + copy).json().replaceAll("[{}]", ""))
            + "}";
  }

  /** Whether the row's leading values equal the record with this id and sequence number. */
  boolean isRow(List<String> values, long id, long seq) {
    return IntStream.range(0, ordersPerRecord)
        .allMatch(
            copy ->
                ShopOrder.parse(
                        values.subList(copy * ShopOrder.WIDTH, (copy + 1) * ShopOrder.WIDTH))
                    .equals(ShopOrder.of(id, seq + copy)));
  }

  /**
   * Repeats the text once for each order of a record. Every copy but the first has its number
   * appended to each name.
   */
  private String repeated(Pattern name, IntFunction<String> text) {
    return IntStream.range(0, ordersPerRecord)
        .mapToObj(
            copy ->
                copy == 0
                    ? text.apply(0)
                    : name.matcher(text.apply(copy))
                        .replaceAll(
                            found -> found.group().replace(found.group(1), found.group(1) + copy)))
        .collect(joining(","));
  }
}
