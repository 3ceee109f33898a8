package io.tenon.connect.jdbc.dialect.postgres.catalog;

import static java.util.stream.Collectors.joining;

import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.table.NewColumn;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.table.TableName;
import io.tenon.connect.core.text.Names;
import io.tenon.connect.core.value.SqlType;
import io.tenon.connect.core.value.Temporals;
import io.tenon.connect.jdbc.dialect.Ddl;
import io.tenon.connect.jdbc.dialect.Queries;
import io.tenon.connect.jdbc.dialect.postgres.session.PostgresQuoting;
import io.tenon.connect.jdbc.dialect.postgres.type.PostgresType;
import io.tenon.connect.jdbc.dialect.postgres.type.TypeCatalog;
import java.math.RoundingMode;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.apache.kafka.connect.data.Schema;

/** The DDL of {@code auto.create} and {@code auto.evolve}. */
public final class PostgresDdl {

  private static final Set<String> SYSTEM_COLUMNS =
      Set.of("tableoid", "xmin", "cmin", "xmax", "cmax", "ctid");

  private static final String SCHEMAS =
      "SELECT nspname FROM pg_namespace WHERE lower(nspname::text) = lower(coalesce(?,"
          + " current_schema()::text) COLLATE \"C\")";

  private final Connection connection;
  private final Temporals temporals;

  public PostgresDdl(Connection connection, Temporals temporals) {
    this.connection = connection;
    this.temporals = temporals;
  }

  public Optional<String> obstacleToCreating(TableName name) throws SQLException {
    String schema = schemaOf(PostgresTableName.of(connection, name));
    boolean allowed =
        Queries.queryOne(
            connection,
            "SELECT has_schema_privilege(?, 'CREATE')",
            row -> row.getBoolean(1),
            schema);
    return allowed
        ? Optional.empty()
        : Optional.of(
            "to create "
                + name
                + ", the user needs GRANT CREATE ON SCHEMA "
                + PostgresQuoting.identifier(schema));
  }

  public void create(TableName name, List<NewColumn> columns, List<String> key)
      throws SQLException {
    PostgresTableName qualified = PostgresTableName.of(connection, name);
    // IF NOT EXISTS can still fail while another task is creating the same table, so tasks take
    // turns under an advisory lock.
    Queries.query(
        connection,
        "SELECT pg_advisory_xact_lock(hashtext(lower(?)))",
        row -> true,
        "tenon " + qualified.table());
    if (new PostgresCatalog(connection, temporals).describe(name) != null) {
      return;
    }
    List<String> parts = definitions(columns);
    if (!key.isEmpty()) {
      parts.add(
          key.stream()
              .map(PostgresQuoting::identifier)
              .collect(joining(", ", "PRIMARY KEY (", ")")));
    }
    String table =
        PostgresQuoting.identifier(schemaOf(qualified))
            + "."
            + PostgresQuoting.identifier(qualified.table());
    Ddl.execute(connection, "CREATE TABLE " + table + " (" + String.join(", ", parts) + ")");
    Queries.execute(
        connection,
        "COMMENT ON TABLE " + table + " IS " + PostgresQuoting.literal(Ddl.FORMAT_COMMENT));
    comment(table, columns);
  }

  public void addColumns(Table table, List<NewColumn> columns) throws SQLException {
    Ddl.execute(
        connection,
        definitions(columns).stream()
            .map(column -> "ADD COLUMN IF NOT EXISTS " + column)
            .collect(joining(", ", "ALTER TABLE " + table.name() + " ", "")));
    comment(table.name(), columns);
  }

  private void comment(String table, List<NewColumn> columns) throws SQLException {
    for (NewColumn column : columns) {
      if (!column.comment().isEmpty()) {
        Queries.execute(
            connection,
            ("COMMENT ON COLUMN " + table + "." + PostgresQuoting.identifier(column.name()))
                + (" IS " + PostgresQuoting.literal(column.comment())));
      }
    }
  }

  private String schemaOf(PostgresTableName name) throws SQLException {
    List<String> schemas =
        Queries.query(connection, SCHEMAS, row -> row.getString(1), name.schema());
    String wanted =
        Objects.requireNonNullElse(name.schema(), Objects.toString(connection.getSchema(), ""));
    int index = Names.indexOf(wanted, schemas, MisconfigurationException::new);
    if (index < 0) {
      throw new MisconfigurationException(
          "there is no schema to create " + name + " in; create it, or change table.name.format");
    }
    return schemas.get(index);
  }

  private List<String> definitions(List<NewColumn> columns) throws SQLException {
    List<String> definitions = new ArrayList<>();
    for (NewColumn column : columns) {
      PostgresTableName.check(column.name(), problem -> new BadRecordException("field " + problem));
      if (SYSTEM_COLUMNS.contains(column.name())) {
        throw new BadRecordException(
            "field "
                + Names.quote(column.name())
                + " has the name of a column that PostgreSQL keeps for itself; rename it with"
                + " ReplaceField");
      }
      String type = typeOf(column);
      definitions.add(
          PostgresQuoting.identifier(column.name())
              + " "
              + type
              + defaultClause(column, type)
              + (column.nullable() ? "" : " NOT NULL"));
    }
    return definitions;
  }

  private String typeOf(NewColumn column) throws SQLException {
    String special = SourceTypes.typeFor(connection, column);
    if (special != null) {
      return special;
    }
    return column.type() == SqlType.DECIMAL && !column.array()
        ? PostgresDefinitions.decimal(column.digits())
        : typeName(column.type()) + (column.array() ? "[]" : "");
  }

  private String defaultClause(NewColumn column, String typeName) throws SQLException {
    Schema schema = column.schema();
    Object value = column.defaultValue();
    if (value == null) {
      return "";
    }
    long oid =
        Queries.queryOne(connection, "SELECT ?::regtype::oid", row -> row.getLong(1), typeName);
    PostgresType type =
        new TypeCatalog(connection, temporals, RoundingMode.UNNECESSARY).of(column.name(), oid, -1);
    return " DEFAULT "
        + PostgresQuoting.literal(type.family().text(type.values().from(schema).apply(value)));
  }

  private static String typeName(SqlType type) {
    return switch (type) {
      case BOOLEAN,
          SMALLINT,
          INTEGER,
          BIGINT,
          REAL,
          DECIMAL,
          TEXT,
          DATE,
          TIME,
          TIMESTAMP,
          INTERVAL,
          UUID ->
          type.name();
      case DOUBLE -> "DOUBLE PRECISION";
      case BYTES -> "BYTEA";
      case TIME_WITH_ZONE -> "TIMETZ";
      case TIMESTAMP_WITH_ZONE -> "TIMESTAMPTZ";
      case JSON -> "JSONB";
    };
  }
}
