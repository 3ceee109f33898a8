package io.tenon.connect.converters.protobuf.write;

import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.OneofDescriptor;
import io.tenon.connect.converters.data.NullHandling;
import io.tenon.connect.converters.data.StructFields;
import io.tenon.connect.converters.protobuf.schema.MessageLayout;
import io.tenon.connect.converters.protobuf.schema.ProtobufOptions;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.Rows;
import java.util.List;
import java.util.function.Function;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/** Gives the values of a message's fields from a Struct of the message's own schema. */
final class StructSplitter implements Function<Object, @Nullable Object[]> {
  private final StructFields fields;
  private final List<MessageLayout.FieldPlace> places;
  private final List<OneofDescriptor> oneofs;
  private final NullHandling nulls;

  StructSplitter(Descriptor message, Schema schema, ProtobufOptions options) {
    fields = new StructFields(schema);
    places =
        message.getFields().stream()
            .map(field -> MessageLayout.placeOf(field, schema, options))
            .toList();
    oneofs = message.getRealOneofs();
    nulls = options.nulls();
  }

  @Override
  public @Nullable Object[] apply(Object value) {
    Struct struct = fields.check(value);
    @Nullable Object[] values = new Object[places.size()];
    for (int i = 0; i < values.length; i++) {
      MessageLayout.FieldPlace place = places.get(i);
      if (place.oneof() == null) {
        values[i] =
            nulls == NullHandling.KEEP
                ? fields.get(struct, place.field().index())
                : struct.get(place.field());
      } else if (struct.get(place.oneof()) instanceof Struct union) {
        values[i] = Rows.get(union, place.field());
      }
    }
    for (OneofDescriptor oneof : oneofs) {
      if (oneof.getFields().stream().filter(field -> values[field.getIndex()] != null).count()
          > 1) {
        throw new BadRecordException(
            "more than one field of the oneof " + oneof.getName() + " is set");
      }
    }
    return values;
  }
}
