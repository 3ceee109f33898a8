package io.tenon.connect.jdbc.dialect.postgres.catalog;

import io.tenon.connect.core.table.Capacity;
import io.tenon.connect.core.table.ColumnChange;
import io.tenon.connect.core.table.ColumnDefinitions;
import io.tenon.connect.jdbc.dialect.Ddl;
import io.tenon.connect.jdbc.dialect.postgres.session.PostgresQuoting;
import io.tenon.connect.jdbc.dialect.postgres.type.PostgresType;
import io.tenon.connect.jdbc.dialect.postgres.type.TypeFamily;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The columns of a PostgreSQL table, as {@code auto.evolve} alters them. */
public record PostgresDefinitions(PostgresTable table) implements ColumnDefinitions {
  static final Capacity.Ceiling CEILING = new Capacity.Ceiling(1000, 1000, true, 6);

  /** A domain's limits are its owner's rules, so a domain is never widened. */
  @Override
  public @Nullable Capacity capacity(int column) {
    PostgresType type = table.types().get(column);
    int modifier = type.modifier();
    int digits = modifier < 0 ? CEILING.timeDigits() : modifier;
    if (type.isDomain()) {
      return null;
    }
    return switch (type.family()) {
      case INT2 -> Capacity.integer(Short.SIZE);
      case INT4 -> Capacity.integer(Integer.SIZE);
      case INT8 -> Capacity.integer(Long.SIZE);
      case FLOAT4 -> Capacity.floating(Float.SIZE);
      case NUMERIC ->
          modifier < 0
              ? Capacity.ANY_NUMBER
              : Capacity.decimal(PostgresType.precision(modifier), PostgresType.scale(modifier));
      case TEXT -> modifier < 0 ? null : Capacity.text(modifier - PostgresType.HEADER);
      case UUID -> Capacity.UUID;
      case DATE -> Capacity.DATE;
      case TIME -> Capacity.time(digits);
      case TIMESTAMP, TIMESTAMPTZ -> Capacity.timestamp(digits);
      default -> null;
    };
  }

  @Override
  public Capacity.Ceiling ceiling() {
    return CEILING;
  }

  @Override
  public String comment(int column) {
    return table.comments().get(column);
  }

  @Override
  public @Nullable String statement(ColumnChange change) {
    String alter = "ALTER TABLE " + table.table().name();
    String column = table.column(change.column());
    if (change instanceof ColumnChange.Rename rename) {
      return alter + " RENAME COLUMN " + column + " TO " + PostgresQuoting.identifier(rename.to());
    } else if (change instanceof ColumnChange.Comment comment) {
      return ("COMMENT ON COLUMN " + table.table().name() + "." + column)
          + (" IS " + PostgresQuoting.literal(comment.text()));
    } else if (change instanceof ColumnChange.Widen widen) {
      return alter + " ALTER COLUMN " + column + " TYPE " + typeName(widen);
    }
    boolean staysRequired =
        table.types().get(change.column()).isDomain()
            || table.identityColumns().get(change.column())
            || table.table().primaryKey().contains(change.column());
    return staysRequired ? null : alter + " ALTER COLUMN " + column + " DROP NOT NULL";
  }

  static String decimal(Capacity number) {
    return number.size() == 0 || number.size() > CEILING.precision()
        ? "DECIMAL"
        : Ddl.standardType(number);
  }

  private String typeName(ColumnChange.Widen change) {
    Capacity to = change.to();
    boolean zoned = table.types().get(change.column()).family() == TypeFamily.TIMESTAMPTZ;
    return switch (to.family()) {
      case DECIMAL -> decimal(to);
      case INTEGER, FLOAT, TIME -> Ddl.standardType(to);
      case TIMESTAMP -> (zoned ? "TIMESTAMPTZ(" : "TIMESTAMP(") + to.scale() + ")";
      case TEXT, UUID, DATE -> to.family().name();
    };
  }
}
