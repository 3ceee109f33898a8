package io.tenon.connect.jdbc;

import io.tenon.connect.localstack.LocalStack;
import io.tenon.connect.localstack.database.Database;
import io.tenon.connect.localstack.database.DatabaseServer;
import io.tenon.connect.localstack.database.Postgres;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The databases that the contract holds on. Each starts when it is first used. */
public enum Engine {
  POSTGRES,
  PGBOUNCER,
  MARIADB,
  MYSQL,
  SQLITE,
  /** Stands for any other driver. */
  H2;

  static final LocalStack STACK = new LocalStack();

  private static final String NAME = "tests";
  private static final String SHOW_LOCKS = "--performance-schema=ON";

  private DatabaseServer server;
  private Database client;
  private int poolerPort;

  /** Those of this build's profile. */
  public static List<Engine> all() {
    return Stream.of(System.getProperty("tenon.engines", "POSTGRES,MARIADB,SQLITE,H2").split(","))
        .map(Engine::valueOf)
        .toList();
  }

  /** Those that are reached over a network. */
  public static List<Engine> servers() {
    return all().stream().filter(engine -> engine != SQLITE && engine != H2).toList();
  }

  static List<Engine> mySqls() {
    return all().stream().filter(Engine::isMySql).toList();
  }

  public boolean isMySql() {
    return this == MARIADB || this == MYSQL;
  }

  public boolean isPostgres() {
    return this == POSTGRES || this == PGBOUNCER;
  }

  /** The type of a column that the database numbers. */
  String serial() {
    return switch (this) {
      case POSTGRES, PGBOUNCER -> "serial";
      case MARIADB, MYSQL, H2 -> "int AUTO_INCREMENT";
      case SQLITE -> "integer";
    };
  }

  /** The type of a column of microseconds that starts as the time of its row's insert. */
  String stamp() {
    return isPostgres()
        ? "timestamptz NOT NULL DEFAULT now()"
        : "timestamp(6) NOT NULL DEFAULT now(6)";
  }

  /** The type of a column of microseconds with no zone. */
  public String localTime() {
    return isMySql() ? "datetime(6)" : "timestamp(6)";
  }

  DatabaseServer server() {
    client();
    return server;
  }

  /** Where plugins connect. */
  public int port() {
    return this == PGBOUNCER ? poolerPort : server().port();
  }

  Map<String, String> login() {
    Map<String, String> login = new HashMap<>(client().login());
    if (this == PGBOUNCER) {
      login.put("connection.url", client.url(poolerPort));
    }
    return login;
  }

  /** Statements have a semicolon and a space between them. */
  void execute(String sql) {
    Stream.of(this == SQLITE ? sql.split("; (?=[A-Z]{4})") : new String[] {sql})
        .forEach(client()::execute);
  }

  void reset() {
    if (server() != null) {
      server.start();
    }
    switch (this) {
      case POSTGRES, PGBOUNCER ->
          execute(
              "DROP SCHEMA IF EXISTS public, other CASCADE; CREATE SCHEMA public; GRANT USAGE ON"
                  + " SCHEMA public TO PUBLIC");
      // A commit that has reached the file system survives the kill of a process.
      case MARIADB, MYSQL ->
          execute(
              "SET GLOBAL innodb_flush_log_at_trx_commit = 2, GLOBAL sync_binlog = 0; DROP DATABASE"
                  + " "
                  + NAME
                  + "; CREATE DATABASE "
                  + NAME
                  + "; USE "
                  + NAME);
      case H2 -> execute("DROP ALL OBJECTS");
      case SQLITE -> {
        execute("PRAGMA foreign_keys = off");
        client
            .rows(
                "SELECT type || ' ' || name FROM sqlite_master WHERE type IN ('table', 'view')"
                    + " ORDER BY rowid DESC")
            .forEach(object -> execute("DROP " + object));
        execute("PRAGMA foreign_keys = on");
      }
    }
  }

  Database client() {
    if (client == null) {
      server =
          switch (this) {
            case POSTGRES -> STACK.postgres();
            case PGBOUNCER -> STACK.startPostgres();
            case MARIADB ->
                STACK.startMariaDb(
                    SHOW_LOCKS, "--performance-schema-instrument=wait/lock/metadata/sql/mdl=ON");
            case MYSQL -> STACK.startMySql(SHOW_LOCKS);
            case SQLITE, H2 -> null;
          };
      client =
          switch (this) {
            case SQLITE ->
                embedded(
                    "jdbc:sqlite:"
                        + STACK.scratch().resolve(NAME)
                        + "?foreign_keys=on&journal_mode=wal&synchronous=normal");
            case H2 -> embedded("jdbc:h2:mem:" + NAME + ";DB_CLOSE_DELAY=-1");
            default -> server.createDatabase(NAME);
          };
      poolerPort = this == PGBOUNCER ? STACK.startPgBouncer((Postgres) server).port() : 0;
    }
    return client;
  }

  private static Database embedded(String url) {
    return new Database(NAME, 0, port -> url, "", "owner", "SELECT 1");
  }
}
