package io.tenon.connect.converters.delimited;

import io.tenon.connect.converters.data.Unions;
import io.tenon.connect.converters.data.ValuePaths;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.notation.Declaration;
import io.tenon.connect.core.value.ConnectType;
import java.util.List;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;

/** The columns of a line, which are the fields of a Struct or a single unnamed value. */
public final class DelimitedColumns {
  private DelimitedColumns() {}

  /** Throws {@link IllegalArgumentException} if a column has a type that a line cannot hold. */
  public static void check(Declaration declared) {
    List<Schema> types =
        declared.columns().isEmpty()
            ? List.of(declared.schema())
            : declared.columns().stream().map(Field::schema).toList();
    for (Schema type : types) {
      if (!type.type().isPrimitive()) {
        throw new IllegalArgumentException(
            "the DELIMITED format holds no "
                + type.type()
                + "; declare the column as STRING to keep it as JSON text, or use another format");
      }
    }
  }

  /** A bare value is one column with an empty name. */
  static List<Field> of(Schema content) {
    return isRow(content) ? content.fields() : List.of(new Field("", 0, content));
  }

  static boolean isRow(Schema content) {
    return ConnectType.of(content) == ConnectType.STRUCT && !Unions.isUnion(content);
  }

  static BadRecordException in(Field column, BadRecordException problem) {
    return column.name().isEmpty() ? problem : ValuePaths.inField(column.name(), problem);
  }
}
