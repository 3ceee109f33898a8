package io.tenon.connect.transforms.sql;

import io.tenon.connect.core.record.FieldPath;
import io.tenon.connect.core.value.Nested;
import io.tenon.connect.core.value.Scalars;
import org.apache.kafka.connect.header.Header;
import org.jspecify.annotations.Nullable;

/** Functions of the record itself. */
final class RecordFunctions {
  static final String HEADER = "HEADER";

  static final FunctionDescriptor.Group GROUP =
      new FunctionDescriptor.Group("The record")
          .define(
              "HEADER(name)",
              "The text of the last header of that name, or null.",
              "HEADER('trace')",
              call ->
                  call.withParameters(ParameterType.TEXT)
                      .strict(DataType.STRING, RecordFunctions::header));

  private RecordFunctions() {}

  private static @Nullable Object header(Arguments a) {
    Header header = FieldPath.header(a.context().record.headers(), a.text(0));
    return header == null ? null : Nested.apply(Scalars.TEXT.from(header.schema()), header.value());
  }
}
