package io.tenon.connect.benchmarks.workload;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.DescriptorProtos.DescriptorProto;
import com.google.protobuf.DescriptorProtos.FieldDescriptorProto;
import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.DynamicMessage;
import io.tenon.connect.localstack.process.Unchecked;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.storage.Converter;

/**
 * The usual way to convert Protobuf, as a peer: protobuf-java's {@code DynamicMessage}, and a copy
 * to or from a Struct. It knows only orders, so it has no schema to look up.
 */
public final class DynamicMessageConverter implements Converter {
  private static final byte[] PREFIX = {0, 0, 0, 0, 1, 0};

  private final Schema schema = OrderStructs.of(ShopOrder.of(0, 0)).schema();
  private final List<Field> fields = schema.fields();
  private final Descriptor type = describe(schema);
  private final List<FieldDescriptor> descriptors = type.getFields();

  public DynamicMessageConverter() {}

  @Override
  public void configure(Map<String, ?> options, boolean isKey) {}

  @Override
  public SchemaAndValue toConnectData(String topic, byte[] bytes) {
    DynamicMessage message;
    try {
      message =
          DynamicMessage.parseFrom(
              type,
              CodedInputStream.newInstance(bytes, PREFIX.length, bytes.length - PREFIX.length));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Struct struct = new Struct(schema);
    for (Field field : fields) {
      FieldDescriptor descriptor = descriptors.get(field.index());
      if (!descriptor.hasPresence() || message.hasField(descriptor)) {
        struct.put(field, message.getField(descriptor));
      }
    }
    return new SchemaAndValue(schema, struct);
  }

  @Override
  public byte[] fromConnectData(String topic, Schema given, Object value) {
    DynamicMessage.Builder message = DynamicMessage.newBuilder(type);
    for (Field field : fields) {
      Object member = ((Struct) value).get(field);
      if (member != null) {
        message.setField(descriptors.get(field.index()), member);
      }
    }
    byte[] body = message.build().toByteArray();
    return ByteBuffer.allocate(PREFIX.length + body.length).put(PREFIX).put(body).array();
  }

  private static Descriptor describe(Schema schema) {
    DescriptorProto.Builder message = DescriptorProto.newBuilder().setName("Order");
    for (Field field : schema.fields()) {
      FieldDescriptorProto.Builder described =
          message
              .addFieldBuilder()
              .setName(field.name())
              .setNumber(field.index() + 1)
              .setType(typeOf(field.schema()));
      if (field.schema().isOptional()) {
        described.setProto3Optional(true).setOneofIndex(message.getOneofDeclCount());
        message.addOneofDeclBuilder().setName("_" + field.name());
      }
    }
    FileDescriptorProto file =
        FileDescriptorProto.newBuilder().setSyntax("proto3").addMessageType(message).build();
    return Unchecked.call(() -> FileDescriptor.buildFrom(file, new FileDescriptor[0]))
        .getMessageTypes()
        .get(0);
  }

  private static FieldDescriptorProto.Type typeOf(Schema schema) {
    return switch (schema.type()) {
      case INT32 -> FieldDescriptorProto.Type.TYPE_INT32;
      case INT64 -> FieldDescriptorProto.Type.TYPE_INT64;
      case FLOAT64 -> FieldDescriptorProto.Type.TYPE_DOUBLE;
      case BOOLEAN -> FieldDescriptorProto.Type.TYPE_BOOL;
      default -> FieldDescriptorProto.Type.TYPE_STRING;
    };
  }
}
