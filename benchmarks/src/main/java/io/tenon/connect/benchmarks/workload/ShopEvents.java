package io.tenon.connect.benchmarks.workload;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tenon.connect.localstack.database.Database;
import io.tenon.connect.localstack.kafka.Topics;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Three topics with Debezium's events of a shop, and a model of its tables. A snapshot of the
 * customers is followed by orders with their items. Each order is later paid, or in one case of
 * twenty deleted.
 */
public final class ShopEvents {
  public static final List<String> TABLES = List.of("customers", "orders", "items");
  public static final String TOPIC_PREFIX = "shop.public.";

  private static final int CUSTOMERS = 50_000;
  private static final int ORDERS = 440_000;
  private static final int ITEMS_IN_AN_ORDER = 3;
  private static final int ORDERS_FOR_A_NEW_CUSTOMER = 10;
  private static final int ORDERS_UNTIL_SETTLED = 20_000;

  private static final Map<String, List<String>> COLUMNS =
      Map.of(
          "customers", List.of("id", "name", "email", "country"),
          "orders", List.of("id", "customer_id", "status", "note"),
          "items", List.of("id", "order_id", "product_id", "quantity"));

  private final Topics topics;
  private final Map<String, SortedMap<Integer, List<Object>>> tables = new HashMap<>();
  private final SplittableRandom random = new SplittableRandom(1);
  private int records;

  /** Fills the topics. */
  public ShopEvents(Topics topics) {
    this.topics = topics;
    for (String table : TABLES) {
      tables.put(table, new TreeMap<>());
      topics.create(TOPIC_PREFIX + table, 1);
    }
    IntStream.range(0, CUSTOMERS).forEach(id -> addCustomer(id, "r"));
    for (int order = 0; order < ORDERS; order++) {
      addOrder(order);
      if (order >= ORDERS_UNTIL_SETTLED) {
        settle(order - ORDERS_UNTIL_SETTLED);
      }
    }
    topics.flush();
  }

  /** The tables have an index on each referring column, whether or not that is a foreign key. */
  public static String ddl(UnaryOperator<String> referenceTo) {
    return "CREATE TABLE customers (id bigint PRIMARY KEY, name text, email text, country text);"
        + " CREATE TABLE orders (id bigint PRIMARY KEY, customer_id bigint NOT NULL "
        + referenceTo.apply("customers")
        + ", status text, note text);"
        + " CREATE TABLE items (id bigint PRIMARY KEY, order_id bigint NOT NULL "
        + referenceTo.apply("orders")
        + ", product_id int, quantity int);"
        + " CREATE INDEX ON orders (customer_id); CREATE INDEX ON items (order_id)";
  }

  public int records() {
    return records;
  }

  /** Compares every column of every row with the model. */
  public boolean matchesModel(Database database) {
    return TABLES.stream()
        .allMatch(
            table ->
                database
                    .rows("TABLE " + table + " ORDER BY id")
                    .equals(
                        rowsOf(table).values().stream()
                            .map(row -> row.stream().map(String::valueOf).collect(joining("|")))
                            .toList()));
  }

  private void addCustomer(int id, String op) {
    write(
        "customers",
        op,
        List.of(id, "Customer " + id, "customer" + id + "@example.com", "C" + id % 50));
  }

  private void addOrder(int id) {
    int customers = rowsOf("customers").size();
    boolean isNew = id % ORDERS_FOR_A_NEW_CUSTOMER == 0;
    if (isNew) {
      addCustomer(customers, "c");
    }
    write(
        "orders",
        "c",
        List.of(id, isNew ? customers : random.nextInt(customers), "new", "note " + id));
    itemsOf(id)
        .forEach(
            item ->
                write(
                    "items",
                    "c",
                    List.of(item, id, random.nextInt(10_000), 1 + random.nextInt(9))));
  }

  private void settle(int id) {
    if (random.nextInt(20) == 0) {
      itemsOf(id).forEach(item -> delete("items", item));
      delete("orders", id);
    } else {
      List<Object> order = requireNonNull(rowsOf("orders").get(id));
      write("orders", "u", List.of(id, order.get(1), "paid", order.get(3)));
    }
  }

  private static IntStream itemsOf(int order) {
    return IntStream.range(order * ITEMS_IN_AN_ORDER, (order + 1) * ITEMS_IN_AN_ORDER);
  }

  private void write(String table, String op, List<Object> row) {
    int id = (Integer) row.get(0);
    rowsOf(table).put(id, row);
    List<String> columns = requireNonNull(COLUMNS.get(table));
    String after =
        IntStream.range(0, row.size())
            .mapToObj(
                i ->
                    "\""
                        + columns.get(i)
                        + "\":"
                        + (row.get(i) instanceof String text ? "\"" + text + "\"" : row.get(i)))
            .collect(joining(",", "{", "}"));
    send(table, id, event(table, op, "null", after));
  }

  private void delete(String table, int id) {
    rowsOf(table).remove(id);
    send(table, id, event(table, "d", ShopOrder.key(id), "null"));
    send(table, id, null);
  }

  private String event(String table, String op, String before, String after) {
    long micros = 1_800_000_000_000_000L + 20L * records;
    long lsn = 1_000_000 + 128L * records;
    return String.format(
        Locale.ROOT,
        """
        {"before":%s,"after":%s,"source":{"version":"3.6.0.Final","connector":"postgresql","name":"shop",\
        "ts_ms":%d,"snapshot":"%b","db":"shop","sequence":"[null,\\"%d\\"]","schema":"public","table":"%s",\
        "txId":%d,"lsn":%d,"xmin":null},"transaction":null,"op":"%s","ts_ms":%d,"ts_us":%d,"ts_ns":%d}\
        """,
        before,
        after,
        micros / 1000,
        op.equals("r"),
        lsn,
        table,
        records / 5,
        lsn,
        op,
        micros / 1000,
        micros,
        micros * 1000);
  }

  private void send(String table, int id, @Nullable String value) {
    topics.send(TOPIC_PREFIX + table, ShopOrder.key(id), value);
    records++;
  }

  private SortedMap<Integer, List<Object>> rowsOf(String table) {
    return requireNonNull(tables.get(table));
  }
}
