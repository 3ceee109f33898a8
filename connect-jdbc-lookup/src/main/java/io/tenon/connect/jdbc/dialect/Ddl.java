package io.tenon.connect.jdbc.dialect;

import io.tenon.connect.core.table.Capacity;
import java.sql.Connection;
import java.sql.SQLException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What the DDL of {@code auto.create} and {@code auto.evolve} has in common in all dialects. */
public final class Ddl {
  /**
   * The comment on a created table. It records which mapping of fields to columns made the table,
   * so a change to the mapping needs a new number.
   */
  public static final String FORMAT_COMMENT = "Created by Tenon Connect, table format 3";

  private static final Logger LOG = LoggerFactory.getLogger(Ddl.class);

  private Ddl() {}

  /** The name that standard SQL gives an integer, a decimal, a widened float or a time. */
  public static String standardType(Capacity type) {
    return switch (type.family()) {
      case INTEGER ->
          type.size() > Integer.SIZE ? "BIGINT" : type.size() > Short.SIZE ? "INTEGER" : "SMALLINT";
      case DECIMAL -> "DECIMAL(" + type.size() + ", " + type.scale() + ")";
      case FLOAT -> "DOUBLE PRECISION";
      case TIME -> "TIME(" + type.scale() + ")";
      default -> throw new IllegalArgumentException("databases differ on " + type);
    };
  }

  /** Runs a statement that creates or alters a user's table, and logs it for the operator. */
  public static void execute(Connection connection, String ddl) throws SQLException {
    LOG.info("{}", ddl);
    Queries.execute(connection, ddl);
  }
}
