package io.tenon.connect.converters.protobuf.read;

import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import io.tenon.connect.converters.protobuf.schema.MessageLayout;
import io.tenon.connect.converters.protobuf.schema.ProtobufOptions;
import io.tenon.connect.core.value.Rows;
import java.util.function.Function;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Makes a Struct of the values of a message's fields. */
final class StructAssembler implements Function<@Nullable Object[], Object> {
  private final Schema schema;
  private final Field[] fields;

  /** The field of the Struct that holds each field's oneof, or null. */
  private final @Nullable Field[] oneofs;

  StructAssembler(Descriptor message, Schema schema, ProtobufOptions options) {
    this.schema = schema;
    fields = new Field[message.getFields().size()];
    oneofs = new Field[fields.length];
    for (FieldDescriptor field : message.getFields()) {
      MessageLayout.FieldPlace place = MessageLayout.placeOf(field, schema, options);
      fields[field.getIndex()] = Rows.nameless(place.field());
      oneofs[field.getIndex()] = place.oneof() == null ? null : Rows.nameless(place.oneof());
    }
  }

  @Override
  public Object apply(@Nullable Object[] values) {
    Struct struct = new Struct(schema);
    for (int i = 0; i < fields.length; i++) {
      Field oneof = oneofs[i];
      if (values[i] != null && oneof == null) {
        struct.put(fields[i], values[i]);
      } else if (values[i] != null && oneof != null) {
        struct.put(oneof, new Struct(oneof.schema()).put(fields[i], values[i]));
      }
    }
    return struct;
  }
}
