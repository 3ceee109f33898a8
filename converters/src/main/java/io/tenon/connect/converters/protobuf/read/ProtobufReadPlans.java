package io.tenon.connect.converters.protobuf.read;

import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.DynamicMessage;
import io.tenon.connect.converters.protobuf.schema.JsonMessages;
import io.tenon.connect.converters.protobuf.schema.MessageLayout;
import io.tenon.connect.converters.protobuf.schema.ProtobufOptions;
import io.tenon.connect.converters.protobuf.schema.ProtobufToConnectSchema;
import io.tenon.connect.converters.protobuf.schema.ScalarMapping;
import io.tenon.connect.converters.protobuf.schema.WellKnownType;
import io.tenon.connect.core.failure.BadRecordException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.IdentityHashMap;
import java.util.function.Function;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** Plans how to decode a message type into the schema that it has in Connect. */
final class ProtobufReadPlans {
  private final ProtobufOptions options;
  private final boolean refusesUnknown;
  private final IdentityHashMap<Schema, MessageDecoder> structs = new IdentityHashMap<>();

  private ProtobufReadPlans(ProtobufOptions options, boolean refusesUnknown) {
    this.options = options;
    this.refusesUnknown = refusesUnknown;
  }

  /** The reader takes the rest of its input as one message. */
  static ProtobufValueReader of(
      Descriptor message, Schema schema, ProtobufOptions options, boolean refusesUnknown) {
    if (JsonMessages.isJson(message)) {
      return in -> JsonMessages.read(message, in.coded.readRawBytes(in.coded.getBytesUntilLimit()));
    }
    return new ProtobufReadPlans(options, refusesUnknown).message(message, schema)::readBody;
  }

  @SuppressWarnings("NullAway") // No field of a well-known type is ever null.
  private MessageDecoder message(Descriptor message, Schema schema) {
    WellKnownType known = WellKnownType.of(message);
    if (known != null) {
      return decoder(message, field -> schema, known.reader(schema, options), false);
    } else if (ProtobufToConnectSchema.isUnwrapped(message, schema)) {
      return decoder(message, field -> schema, ProtobufReadPlans::unwrap, false);
    }
    return structs.computeIfAbsent(
        schema,
        first ->
            decoder(
                message,
                field -> MessageLayout.placeOf(field, schema, options).field().schema(),
                new StructAssembler(message, schema, options),
                true));
  }

  private static Object unwrap(@Nullable Object[] values) {
    if (values[0] == null) {
      throw new BadRecordException("the wrapper has no value");
    }
    return values[0];
  }

  private MessageDecoder decoder(
      Descriptor message,
      Function<FieldDescriptor, Schema> schemas,
      Function<@Nullable Object[], Object> assembler,
      boolean allowsNulls) {
    return new MessageDecoder(
        () ->
            message.getFields().stream().map(field -> field(field, schemas.apply(field))).toList(),
        assembler,
        refusesUnknown,
        allowsNulls);
  }

  private FieldDecoder field(FieldDescriptor field, Schema schema) {
    if (MessageLayout.isMap(field)) {
      Function<FieldDescriptor, Schema> parts =
          part -> part.getIndex() == 0 ? schema.keySchema() : schema.valueSchema();
      return new FieldDecoder(
          field, decoder(field.getMessageType(), parts, entry -> entry, true), () -> null);
    }
    ProtobufValueReader reader = single(field, field.isRepeated() ? schema.valueSchema() : schema);
    if (field.getType() == FieldDescriptor.Type.MESSAGE) {
      // A map has no null, so an entry with no value has an empty message.
      boolean isMapValue = field.getContainingType().getOptions().getMapEntry();
      return new FieldDecoder(field, reader, () -> isMapValue ? readZero(reader) : null);
    }
    Object ifAbsent = hasDefault(field) ? defaultOf(field, reader) : null;
    return new FieldDecoder(field, reader, () -> ifAbsent);
  }

  private ProtobufValueReader single(FieldDescriptor field, Schema schema) {
    if (field.getType() != FieldDescriptor.Type.MESSAGE) {
      ScalarMapping.ScalarReader scalar = ScalarMapping.of(field, options).reader();
      return in -> scalar.read(in.coded);
    }
    Descriptor message = field.getMessageType();
    return JsonMessages.isJson(message)
        ? in -> JsonMessages.read(message, in.coded.readByteArray())
        : message(message, schema);
  }

  /** Whether the scalar field has its default, and is not null, if it is not set. */
  private boolean hasDefault(FieldDescriptor field) {
    return !field.isRepeated()
        && (!field.hasPresence()
            || field.getContainingType().getOptions().getMapEntry()
            || (!options.proto2Presence() && field.getContainingOneof() == null));
  }

  /** Encodes the default, so that the field's own reader gives it the right Java class. */
  private static Object defaultOf(FieldDescriptor field, ProtobufValueReader reader) {
    byte[] tagged =
        DynamicMessage.newBuilder(field.getContainingType())
            .setField(field, field.getDefaultValue())
            .buildPartial()
            .toByteArray();
    // A field with no presence is left out of the message.
    return tagged.length == 0
        ? readZero(reader)
        : readFrom(reader, tagged, CodedOutputStream.computeTagSize(field.getNumber()));
  }

  /** Bytes of zero are a zero, an empty text or an empty message, whatever the encoding. */
  private static Object readZero(ProtobufValueReader reader) {
    return readFrom(reader, new byte[Long.BYTES], 0);
  }

  private static Object readFrom(ProtobufValueReader reader, byte[] bytes, int from) {
    try {
      return reader.read(new ProtobufInput(bytes, from));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
