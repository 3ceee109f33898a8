package io.tenon.connect.jdbc.dialect.mysql;

import io.tenon.connect.core.table.Capacity;
import io.tenon.connect.core.table.ColumnChange;
import io.tenon.connect.jdbc.dialect.Ddl;
import io.tenon.connect.jdbc.dialect.base.BaseDefinitions;
import io.tenon.connect.jdbc.dialect.base.BaseTable;
import io.tenon.connect.jdbc.dialect.base.ColumnMetadata;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The columns of a MySQL or MariaDB table, as {@code auto.evolve} alters them. {@code MODIFY} drops
 * whatever it does not repeat, such as a default or a comment, so each statement is made from the
 * column's line in {@code SHOW CREATE TABLE}, which is the table's version.
 */
final class MySqlDefinitions extends BaseDefinitions {
  static final Capacity.Ceiling CEILING = new Capacity.Ceiling(65, 30, false, 6);

  private static final String TEXT = "'(?:[^'\\\\]|\\\\.|'')*+'";
  private static final Pattern NOT_NULL = Pattern.compile("^([^']*?) NOT NULL");
  private static final Pattern LITERAL_DEFAULT =
      Pattern.compile("^([^']*? DEFAULT )(" + TEXT + "|-?\\d+)");
  private static final Pattern COMMENT = Pattern.compile(" COMMENT (" + TEXT + ")$");
  private static final Pattern CLOCK =
      Pattern.compile("(?i)( (?:DEFAULT|ON UPDATE) current_timestamp)(?:\\(\\d?\\))?");

  MySqlDefinitions(BaseTable table, String quote) {
    super(table, quote);
  }

  @Override
  public @Nullable Capacity capacity(int position) {
    ColumnMetadata column = table.metadata().get(position);
    String family = MySqlTypes.family(column);
    Integer bits = MySqlTypes.INTEGER_BITS.get(family);
    if (bits != null) {
      return Capacity.integer(column.typeName().contains("unsigned") ? bits + 1 : bits);
    }
    return switch (family) {
      case "decimal" -> Capacity.decimal((int) column.size(), column.scale());
      case "float" -> Capacity.floating(Float.SIZE);
      // An index takes no text of unlimited length.
      case "char", "varchar" -> isInKey(position) ? null : Capacity.text((int) column.size());
      case "date" -> Capacity.DATE;
      case "time" -> Capacity.time(column.scale());
      case "datetime", "timestamp" -> Capacity.timestamp(column.scale());
      default -> null;
    };
  }

  @Override
  public Capacity.Ceiling ceiling() {
    return CEILING;
  }

  @Override
  public @Nullable String comment(int position) {
    String attributes = attributes(position);
    if (attributes == null) {
      return null;
    }
    Matcher comment = COMMENT.matcher(attributes);
    return comment.find() ? comment.group(1).substring(1, comment.group(1).length() - 1) : "";
  }

  @Override
  public @Nullable String statement(ColumnChange change) {
    if (change instanceof ColumnChange.Rename) {
      return super.statement(change);
    }
    int position = change.column();
    String attributes = attributes(position);
    if (attributes == null) {
      return null;
    }
    String definition =
        change instanceof ColumnChange.Widen widen
            ? widened(position, widen.to(), attributes)
            : change instanceof ColumnChange.Comment comment
                ? commented(comment, attributes)
                : nullable(position, attributes);
    return definition == null
        ? null
        : "ALTER TABLE "
            + table.table().name()
            + " MODIFY "
            + table.column(position)
            + " "
            + definition;
  }

  /** A comment could not follow a check, or an attribute in a comment for some versions. */
  private @Nullable String commented(ColumnChange.Comment comment, String attributes) {
    return attributes.contains(" CHECK (") || attributes.contains("/*")
        ? null
        : table.metadata().get(comment.column()).typeName()
            + COMMENT.matcher(attributes).replaceFirst("")
            + (" COMMENT '" + comment.text() + "'");
  }

  private @Nullable String nullable(int position, String attributes) {
    Matcher required = NOT_NULL.matcher(attributes);
    return !required.find()
            || attributes.contains(" AUTO_INCREMENT")
            || table.table().primaryKey().contains(position)
        ? null
        : table.metadata().get(position).typeName() + required.replaceFirst("$1 NULL");
  }

  private @Nullable String widened(int position, Capacity to, String attributes) {
    boolean zoned = MySqlTypes.family(table.metadata().get(position)).equals("timestamp");
    String digits = "(" + to.scale() + ")";
    return switch (to.family()) {
      case INTEGER, DECIMAL, FLOAT, TIME -> Ddl.standardType(to) + attributes;
      // A default of the current time must have the digits of its column.
      case TIMESTAMP ->
          (zoned ? "TIMESTAMP" : "DATETIME")
              + digits
              + CLOCK.matcher(attributes).replaceAll("$1" + digits);
      // MySQL takes the default of a LONGTEXT only as an expression.
      case TEXT ->
          isInKey(position)
              ? null
              : "LONGTEXT" + LITERAL_DEFAULT.matcher(attributes).replaceFirst("$1($2)");
      case UUID, DATE -> null;
    };
  }

  private boolean isInKey(int position) {
    return table.table().uniqueKeys().stream().anyMatch(key -> key.contains(position));
  }

  /** What follows the column's type in its definition. Null if the definition is not visible. */
  private @Nullable String attributes(int position) {
    ColumnMetadata column = table.metadata().get(position);
    String name = "[`\"]?" + Pattern.quote(column.name().replace("`", "``")) + "[`\"]?";
    Matcher line =
        Pattern.compile("(?md)^  " + name + " " + Pattern.quote(column.typeName()) + "(.*?),?$")
            .matcher(table.table().version());
    return line.find() ? line.group(1) : null;
  }
}
