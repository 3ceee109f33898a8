package io.tenon.connect.converters.protobuf.write;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.WireFormat;
import io.tenon.connect.converters.data.ValuePaths;
import io.tenon.connect.converters.protobuf.schema.JsonMessages;
import io.tenon.connect.converters.protobuf.schema.MessageLayout;
import io.tenon.connect.converters.protobuf.schema.ProtobufOptions;
import io.tenon.connect.converters.protobuf.schema.ProtobufToConnectSchema;
import io.tenon.connect.converters.protobuf.schema.ScalarMapping;
import io.tenon.connect.converters.protobuf.schema.WellKnownType;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.WireValues;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** Plans how to encode values of the schema that a message type has in Connect. */
final class ProtobufWritePlans {
  private final ProtobufOptions options;
  private final IdentityHashMap<Schema, MessageEncoder> structs = new IdentityHashMap<>();

  private ProtobufWritePlans(ProtobufOptions options) {
    this.options = options;
  }

  /** The writer writes a message's fields, with no length before them. */
  static ProtobufValueWriter of(Descriptor message, Schema schema, ProtobufOptions options) {
    return new ProtobufWritePlans(options).message(message, schema, "");
  }

  @SuppressWarnings("NullAway") // No field of a well-known type is ever null.
  private ProtobufValueWriter message(Descriptor message, Schema schema, String fieldName) {
    WellKnownType known = WellKnownType.of(message);
    if (known != null) {
      return encoder(
          message, field -> schema, known.writer(schema, options.temporals().forColumn(fieldName)));
    } else if (JsonMessages.isJson(message)) {
      return (out, value) -> JsonMessages.write(message, (String) value).writeTo(out.coded());
    } else if (ProtobufToConnectSchema.isUnwrapped(message, schema)) {
      return encoder(message, field -> schema, value -> new Object[] {value});
    }
    return structs.computeIfAbsent(
        schema,
        first ->
            encoder(
                message,
                field -> MessageLayout.placeOf(field, schema, options).field().schema(),
                new StructSplitter(message, schema, options)));
  }

  private MessageEncoder encoder(
      Descriptor message,
      Function<FieldDescriptor, Schema> schemas,
      Function<Object, @Nullable Object[]> splitter) {
    return new MessageEncoder(
        () ->
            message.getFields().stream()
                .map(
                    field ->
                        new MessageEncoder.FieldEncoder(field, field(field, schemas.apply(field))))
                .toList(),
        splitter);
  }

  private ProtobufValueWriter field(FieldDescriptor field, Schema schema) {
    if (MessageLayout.isMap(field)) {
      ProtobufValueWriter entries =
          each(tagged(field, delimited(entry(field.getMessageType(), schema))));
      return (out, value) -> entries.write(out, ((Map<?, ?>) value).entrySet());
    } else if (field.isPacked()) {
      ProtobufValueWriter elements = each(single(field, schema.valueSchema()));
      return (out, value) -> {
        if (!((Collection<?>) value).isEmpty()) {
          out.coded().writeTag(field.getNumber(), WireFormat.WIRETYPE_LENGTH_DELIMITED);
          out.writeDelimited(elements, value);
        }
      };
    } else if (field.isRepeated()) {
      return each(tagged(field, single(field, schema.valueSchema())));
    }
    ProtobufValueWriter writer = tagged(field, single(field, schema));
    if (field.hasPresence() || field.getContainingType().getOptions().getMapEntry()) {
      return writer;
    }
    Predicate<Object> isZero = zeroTest(field);
    return (out, value) -> {
      if (!isZero.test(value)) {
        writer.write(out, value);
      }
    };
  }

  /** A {@code map<>} has no null, and would give a zero for one. */
  private ProtobufValueWriter entry(Descriptor entry, Schema map) {
    boolean refusesNull = entry.getOptions().getMapEntry();
    return encoder(
        entry,
        part -> part.getIndex() == 0 ? map.keySchema() : map.valueSchema(),
        value -> {
          Map.Entry<?, ?> pair = (Map.Entry<?, ?>) value;
          if (refusesNull && (pair.getKey() == null || pair.getValue() == null)) {
            throw new BadRecordException("a Protobuf map cannot hold a null");
          }
          return new @Nullable Object[] {pair.getKey(), pair.getValue()};
        });
  }

  private ProtobufValueWriter single(FieldDescriptor field, Schema schema) {
    if (field.getType() == FieldDescriptor.Type.MESSAGE) {
      return delimited(message(field.getMessageType(), schema, field.getName()));
    }
    ScalarMapping.ScalarWriter scalar = ScalarMapping.of(field, options).writer();
    return (out, value) -> scalar.write(out.coded(), value);
  }

  /** A negative zero is not left out, since it would be read as a positive one. */
  private Predicate<Object> zeroTest(FieldDescriptor field) {
    try {
      Object zero =
          ScalarMapping.of(field, options)
              .reader()
              .read(CodedInputStream.newInstance(new byte[Long.BYTES]));
      return zero instanceof byte[] ? value -> WireValues.bytes(value).length == 0 : zero::equals;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static ProtobufValueWriter delimited(ProtobufValueWriter body) {
    return (out, value) -> out.writeDelimited(body, value);
  }

  private static ProtobufValueWriter tagged(FieldDescriptor field, ProtobufValueWriter writer) {
    int number = field.getNumber();
    int wireType = field.getLiteType().getWireType();
    return (out, value) -> {
      out.coded().writeTag(number, wireType);
      writer.write(out, value);
    };
  }

  private static ProtobufValueWriter each(ProtobufValueWriter writer) {
    return (out, value) -> {
      int index = 0;
      try {
        for (Object element : (Collection<?>) value) {
          if (element == null) {
            throw new BadRecordException("a Protobuf list cannot hold a null");
          }
          writer.write(out, element);
          index++;
        }
      } catch (BadRecordException e) {
        throw ValuePaths.atIndex(index, e);
      }
    };
  }
}
