package io.tenon.connect.it.stress;

import io.tenon.connect.localstack.database.ClickHouse;
import io.tenon.connect.localstack.database.Database;
import io.tenon.connect.localstack.database.DatabaseServer;
import io.tenon.connect.localstack.process.FaultProxy;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * The database of one flow.
 *
 * @param login the options that connect a connector to the database through its fault proxy
 * @param database null for ClickHouse
 */
record FlowDatabase(
    Map<String, String> login,
    Consumer<String> statements,
    Function<String, List<String>> queries,
    Database database) {
  /** Short, so that a connector abandons a silent connection within seconds. */
  private static final String TIMEOUT_MS = "3000";

  static FlowDatabase of(Database database, FaultProxy proxy) {
    Map<String, String> login = new HashMap<>(database.login());
    String url = database.url(proxy.port());
    // Users also put passwords in the URL, and those must stay secret too.
    login.put(
        "connection.url",
        url + (url.contains("?") ? "&" : "?") + "password=" + DatabaseServer.PASSWORD);
    login.put("query.timeout.ms", TIMEOUT_MS);
    return new FlowDatabase(login, database::execute, database::rows, database);
  }

  static FlowDatabase of(ClickHouse server, String name, FaultProxy proxy) {
    return new FlowDatabase(
        Map.of(
            "hostname",
            server.host(),
            "port",
            Integer.toString(proxy.port()),
            "database",
            name,
            "username",
            ClickHouse.USER,
            "password",
            ClickHouse.PASSWORD,
            "timeoutSeconds",
            "3",
            "clickhouseClientInsertTimeoutMs",
            TIMEOUT_MS),
        sql -> server.rows(name, sql),
        sql -> server.rows(name, sql),
        null);
  }

  boolean isClickHouse() {
    return database == null;
  }

  void execute(String sql) {
    statements.accept(sql);
  }

  List<String> rows(String sql) {
    return queries.apply(sql);
  }

  /** Widens an integer column on odd changes, and narrows it again on even ones. */
  void retype(String table, String column, int change) {
    boolean postgres = database.url().startsWith("jdbc:postgresql");
    execute(
        "ALTER TABLE "
            + table
            + (postgres ? " ALTER " + column + " TYPE " : " MODIFY COLUMN " + column + " ")
            + (change % 2 == 0 ? "int" : "bigint"));
  }

  /** Adds a column, and drops the column that the previous change added. */
  void alter(String table, int change) {
    execute(
        "ALTER TABLE "
            + table
            + " ADD COLUMN c"
            + change
            + " int"
            + (change > 1 ? ", DROP COLUMN c" + (change - 1) : ""));
  }
}
