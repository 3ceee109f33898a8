package io.tenon.connect.it.replication;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.it.replication.RandomValues.SourceColumn;
import io.tenon.connect.it.replication.ShopSchema.Migration;
import io.tenon.connect.localstack.database.Database;
import io.tenon.connect.localstack.process.Unchecked;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * Changes a {@link ShopSchema} at random. One thread does it all, so a seed always gives the same
 * history. The database decides which statements are valid, and those that it refuses are undone.
 *
 * <p>On PostgreSQL two sessions take turns, so that the log's positions are not in commit order.
 */
final class RandomShop implements AutoCloseable {
  private static final int LAST = 1_000;
  private static final Pattern LAST_ROW = Pattern.compile("\"(id|line|page)\":\"?" + LAST);

  private final Database source;
  private final Random random;
  private final RandomValues values;
  private final boolean postgres;
  private final List<Connection> sessions = new ArrayList<>();
  private final Map<String, List<SourceColumn>> columns = new HashMap<>();
  private final List<String> history = new ArrayList<>();
  private Connection session;

  RandomShop(Database source, boolean postgres, long seed) {
    this.source = source;
    random = new Random(seed);
    values = new RandomValues(random);
    this.postgres = postgres;
    source.execute(ShopSchema.ddl(postgres));
    if (postgres) {
      source.execute("ALTER TABLE visits REPLICA IDENTITY FULL");
      sessions.add(open(source));
    }
    session = open(source);
    sessions.add(session);
    describeTables();
    for (String table : ShopSchema.TABLES) {
      IntStream.range(0, 25).forEach(row -> insert(table, Map.of()));
    }
    commitAll();
  }

  /** Makes one change, and may then commit or roll back its session's transaction. */
  void step() {
    session = pick(sessions);
    String table = pick(ShopSchema.TABLES);
    int choice = random.nextInt(100);
    if (choice < 36) {
      insert(table, Map.of());
    } else if (choice < 68) {
      update(table, where(someKey(table)));
    } else if (choice < 70) {
      update(table, "true");
    } else if (choice < 78) {
      changeKey(table);
    } else {
      delete(table, choice < 90);
    }
    int end = random.nextInt(40);
    if (end < 12) {
      run(end == 0 ? "ROLLBACK" : "COMMIT");
    }
  }

  void migrate(Migration migration) {
    commitAll();
    run(
        "ALTER TABLE "
            + migration.table()
            + " "
            + (postgres ? migration.postgres() : migration.mySql()));
    commitAll();
    describeTables();
  }

  /** MySQL cannot truncate a table that has children. */
  void truncate(String table) {
    commitAll();
    if (!table.equals("products")) {
      run("TRUNCATE " + table);
    } else {
      run(postgres ? "TRUNCATE products, order_items" : "TRUNCATE order_items");
    }
    insert(table, Map.of());
    commitAll();
  }

  /**
   * Adds a row to each table, since a sink learns of a migration only from the table's next event.
   */
  void finish() {
    commitAll();
    Map<String, String> unused = new HashMap<>();
    Stream.of("id", "line", "email", "page")
        .forEach(column -> unused.put(column, "'" + LAST + "'"));
    ShopSchema.TABLES.forEach(table -> assertThat(insert(table, unused)).isTrue());
    commitAll();
  }

  /** Whether this is an event of {@link #finish}. */
  static boolean isLast(ConsumerRecord<String, String> event) {
    return event.value() != null && LAST_ROW.matcher(event.value()).find();
  }

  Database source() {
    return source;
  }

  void commitAll() {
    for (Connection each : sessions) {
      session = each;
      run("COMMIT");
    }
  }

  List<String> columnsOf(String table) {
    return columns.get(table).stream().map(SourceColumn::name).toList();
  }

  /** The statements that the source has accepted, each after the number of its session. */
  List<String> history() {
    return history;
  }

  private boolean insert(String table, Map<String, String> given) {
    List<String> row = new ArrayList<>();
    for (SourceColumn column : columns.get(table)) {
      row.add(given.containsKey(column.name()) ? given.get(column.name()) : value(column));
    }
    return attempt("INSERT INTO " + table + " VALUES (" + String.join(", ", row) + ")");
  }

  /** Most updates leave the large values unchanged. */
  private void update(String table, String where) {
    List<SourceColumn> others = new ArrayList<>(columns.get(table));
    others.removeIf(column -> ShopSchema.keyOf(table).contains(column.name()));
    set(table, pick(others), where);
  }

  private void changeKey(String table) {
    String key = pick(ShopSchema.keyOf(table));
    set(table, columns.get(table).get(columnsOf(table).indexOf(key)), where(someKey(table)));
  }

  private void set(String table, SourceColumn column, String where) {
    attempt(
        "UPDATE " + table + " SET " + column.name() + " = " + value(column) + " WHERE " + where);
  }

  /** First takes away the children that would forbid the delete, as an application would. */
  private void delete(String table, boolean forGood) {
    Map<String, String> key = someKey(table);
    String id = key.get("id");
    switch (id == null ? "" : table) {
      case "customers" -> {
        String heir = requireNonNullElse(someKey(table).get("id"), id);
        attempt("UPDATE orders SET customer_id = " + heir + " WHERE customer_id = " + id);
      }
      case "orders" ->
          attempt("UPDATE customers SET last_order_id = NULL WHERE last_order_id = " + id);
      case "products" -> attempt("DELETE FROM order_items WHERE product_id = " + id);
      default -> {}
    }
    if (attempt("DELETE FROM " + table + " WHERE " + where(key)) && !forGood) {
      insert(table, key);
    }
  }

  private String value(SourceColumn column) {
    String parent = ShopSchema.parentOf(column.name());
    if (column.nullable() && random.nextInt(4) == 0) {
      return "NULL";
    }
    return parent == null ? values.literal(column) : someKey(parent).getOrDefault("id", "NULL");
  }

  /** The key of a row as literals, which is empty if the table is. */
  private Map<String, String> someKey(String table) {
    List<String> names = ShopSchema.keyOf(table);
    String query =
        "SELECT %1$s FROM %2$s WHERE %3$s IS NOT NULL ORDER BY %1$s"
            .formatted(String.join(", ", names), table, names.get(0));
    List<Map<String, String>> keys = new ArrayList<>();
    Unchecked.run(
        () -> {
          try (Statement statement = session.createStatement();
              ResultSet rows = statement.executeQuery(query)) {
            while (rows.next()) {
              Map<String, String> key = new TreeMap<>();
              for (String name : names) {
                key.put(name, "'" + rows.getString(name) + "'");
              }
              keys.add(key);
            }
          }
        });
    return keys.isEmpty() ? Map.of() : pick(keys);
  }

  private static String where(Map<String, String> key) {
    return key.isEmpty()
        ? "false"
        : key.entrySet().stream()
            .map(each -> each.getKey() + " = " + each.getValue())
            .collect(joining(" AND "));
  }

  /**
   * Returns false if the statement breaks a constraint, or needs a row that the other session has.
   */
  private boolean attempt(String sql) {
    return Unchecked.call(
        () -> {
          Savepoint before = session.setSavepoint();
          try {
            execute(sql);
            return true;
          } catch (SQLException e) {
            if (!e.getSQLState().matches("23...|55P03")) {
              throw e;
            }
            session.rollback(before);
            return false;
          }
        });
  }

  private void run(String sql) {
    Unchecked.run(() -> execute(sql));
  }

  private void execute(String sql) throws SQLException {
    try (Statement statement = session.createStatement()) {
      statement.execute(sql);
    }
    history.add(sessions.indexOf(session) + " " + RandomValues.abridged(sql));
  }

  private void describeTables() {
    for (String table : ShopSchema.TABLES) {
      List<SourceColumn> found = new ArrayList<>();
      Unchecked.run(
          () -> {
            // A new connection has not cached which columns are nullable.
            try (Connection connection = source.connect();
                Statement statement = connection.createStatement();
                ResultSet rows =
                    statement.executeQuery("SELECT * FROM " + table + " WHERE false")) {
              for (int index = 1; index <= rows.getMetaData().getColumnCount(); index++) {
                found.add(SourceColumn.of(rows.getMetaData(), index));
              }
            }
          });
      columns.put(table, found);
    }
  }

  private Connection open(Database source) {
    return Unchecked.call(
        () -> {
          Connection opened = source.connect();
          try (Statement statement = opened.createStatement()) {
            if (postgres) {
              statement.execute("SET lock_timeout = '5ms'");
            }
          }
          opened.setAutoCommit(false);
          return opened;
        });
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  @Override
  public void close() {
    sessions.forEach(each -> Unchecked.run(each::close));
  }
}
