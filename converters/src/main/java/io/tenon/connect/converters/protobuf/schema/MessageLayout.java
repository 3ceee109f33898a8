package io.tenon.connect.converters.protobuf.schema;

import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.Descriptors.OneofDescriptor;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** Says what a message type is in Connect, and where its fields are in a Struct. */
public final class MessageLayout {
  /**
   * The number of a field that no schema declares. It lists the numbers of a message's fields that
   * are null and would otherwise be read as zero or empty. Other readers skip it.
   */
  public static final int NULL_FIELDS = 536_870_911;

  static final Pattern GOOGLE_WRAPPER =
      Pattern.compile("google\\.protobuf\\.(Double|Float|U?Int(32|64)|Bool|String|Bytes)Value");

  private MessageLayout() {}

  /** The place of a message's field: a field of the Struct, or of the Struct of its oneof. */
  public record FieldPlace(@Nullable Field oneof, Field field) {}

  public static FieldPlace placeOf(FieldDescriptor field, Schema struct, ProtobufOptions options) {
    OneofDescriptor containing = options.flattensOneofs() ? null : field.getRealContainingOneof();
    Field oneof = containing == null ? null : struct.field(nameOf(containing, options));
    return new FieldPlace(oneof, (oneof == null ? struct : oneof.schema()).field(nameOf(field)));
  }

  /** Confluent's converter declares a map's entries as a message of its own. */
  public static boolean isMap(FieldDescriptor field) {
    if (!field.isRepeated() || field.getType() != FieldDescriptor.Type.MESSAGE) {
      return false;
    }
    List<FieldDescriptor> parts = field.getMessageType().getFields();
    return field.getMessageType().getName().endsWith("Entry")
        && parts.stream().map(FieldDescriptor::getName).toList().equals(List.of("key", "value"))
        && parts.stream()
            .noneMatch(part -> part.isRepeated() || part.getRealContainingOneof() != null);
  }

  /** Whether the message stands for the value of its only field. */
  static boolean isWrapper(Descriptor message, boolean unwrapsGoogles) {
    return message.getFields().size() == 1
        && (MetaParams.WRAPPER.equals(MetaParams.of(message).get(MetaParams.TYPE))
            || (unwrapsGoogles && GOOGLE_WRAPPER.matcher(message.getFullName()).matches()));
  }

  static String nameOf(FieldDescriptor field) {
    return MetaParams.of(field).getOrDefault(MetaParams.FIELD, field.getName());
  }

  static String nameOf(OneofDescriptor oneof, ProtobufOptions options) {
    return oneof.getName() + (options.numbersOneofs() ? "_" + oneof.getIndex() : "");
  }
}
