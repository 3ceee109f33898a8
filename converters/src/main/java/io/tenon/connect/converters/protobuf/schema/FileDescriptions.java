package io.tenon.connect.converters.protobuf.schema;

import static java.util.Objects.requireNonNullElse;

import com.google.protobuf.DescriptorProtos.DescriptorProto;
import com.google.protobuf.DescriptorProtos.EnumDescriptorProto;
import com.google.protobuf.DescriptorProtos.FieldDescriptorProto;
import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.TextFormat;
import com.squareup.wire.Syntax;
import com.squareup.wire.schema.Field.Label;
import com.squareup.wire.schema.internal.parser.EnumElement;
import com.squareup.wire.schema.internal.parser.FieldElement;
import com.squareup.wire.schema.internal.parser.MessageElement;
import com.squareup.wire.schema.internal.parser.OneOfElement;
import com.squareup.wire.schema.internal.parser.OptionElement;
import com.squareup.wire.schema.internal.parser.ProtoFileElement;
import com.squareup.wire.schema.internal.parser.TypeElement;
import io.tenon.connect.converters.data.DepthLimit;
import io.tenon.connect.core.failure.BadRecordException;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Turns the syntax tree of a {@code .proto} file into its descriptor. Services, extensions and the
 * options that do not affect a message's values are left out.
 */
final class FileDescriptions {
  private static final Pattern MAP = Pattern.compile("map<(\\w+), (.+)>");
  private static final Map<String, FieldDescriptorProto.Type> SCALARS =
      Stream.of(FieldDescriptor.Type.values())
          .filter(type -> type.getJavaType() != FieldDescriptor.JavaType.MESSAGE)
          .filter(type -> type != FieldDescriptor.Type.ENUM)
          .collect(Collectors.toMap(ScalarMapping::nameOf, FieldDescriptor.Type::toProto));

  private final boolean isProto3;
  private final DepthLimit nesting = new DepthLimit("the schema");

  private FileDescriptions(boolean isProto3) {
    this.isProto3 = isProto3;
  }

  static FileDescriptorProto of(String name, ProtoFileElement tree) {
    FileDescriptions descriptions = new FileDescriptions(tree.getSyntax() == Syntax.PROTO_3);
    FileDescriptorProto.Builder file =
        FileDescriptorProto.newBuilder()
            .setName(name)
            .setSyntax(descriptions.isProto3 ? "proto3" : "proto2")
            .setPackage(requireNonNullElse(tree.getPackageName(), ""))
            .addAllDependency(tree.getPublicImports())
            .addAllDependency(tree.getImports())
            .addAllDependency(tree.getWeakImports());
    IntStream.range(0, tree.getPublicImports().size()).forEach(file::addPublicDependency);
    descriptions.addTypes(tree.getTypes(), file::addMessageType, file::addEnumType);
    return file.build();
  }

  private void addTypes(
      List<TypeElement> types,
      Consumer<DescriptorProto> messages,
      Consumer<EnumDescriptorProto> enums) {
    for (TypeElement type : types) {
      if (type instanceof MessageElement message) {
        messages.accept(message(message));
      } else if (type instanceof EnumElement constants) {
        EnumDescriptorProto.Builder described =
            EnumDescriptorProto.newBuilder().setName(constants.getName());
        constants
            .getConstants()
            .forEach(
                each ->
                    described.addValueBuilder().setName(each.getName()).setNumber(each.getTag()));
        enums.accept(described.build());
      }
    }
  }

  /** The entries of maps follow the declared messages, which message indexes count. */
  private DescriptorProto message(MessageElement tree) {
    if (!tree.getGroups().isEmpty()
        || tree.getOneOfs().stream().anyMatch(oneof -> !oneof.getGroups().isEmpty())) {
      throw new BadRecordException(
          tree.getName() + " has a group; declare a nested message instead");
    }
    DescriptorProto.Builder message = DescriptorProto.newBuilder().setName(tree.getName());
    message.getOptionsBuilder().addAllUninterpretedOption(MetaParams.parse(tree.getOptions()));
    nesting.enter();
    addTypes(tree.getNestedTypes(), message::addNestedType, message::addEnumType);
    nesting.leave();
    for (OneOfElement oneof : tree.getOneOfs()) {
      int index = message.getOneofDeclCount();
      message.addOneofDeclBuilder().setName(oneof.getName());
      oneof
          .getFields()
          .forEach(field -> message.addField(field(field, message).setOneofIndex(index)));
    }
    for (FieldElement field : tree.getFields()) {
      FieldDescriptorProto.Builder described = field(field, message);
      if (isProto3 && field.getLabel() == Label.OPTIONAL) {
        // A descriptor has such a field in a oneof of its own, after the real ones.
        described.setProto3Optional(true).setOneofIndex(message.getOneofDeclCount());
        message.addOneofDeclBuilder().setName("_" + field.getName());
      }
      message.addField(described);
    }
    return message.build();
  }

  private static FieldDescriptorProto.Builder field(
      FieldElement tree, DescriptorProto.Builder message) {
    Matcher map = MAP.matcher(tree.getType());
    if (map.matches()) {
      String entry = "Field" + tree.getTag() + "MapEntry";
      FieldDescriptorProto.Builder value = field("value", 2, map.group(2));
      value.getOptionsBuilder().addAllUninterpretedOption(MetaParams.parse(tree.getOptions()));
      message
          .addNestedTypeBuilder()
          .setName(entry)
          .addField(field("key", 1, map.group(1)))
          .addField(value)
          .getOptionsBuilder()
          .setMapEntry(true);
      return field(tree.getName(), tree.getTag(), entry)
          .setLabel(FieldDescriptorProto.Label.LABEL_REPEATED);
    }
    FieldDescriptorProto.Builder field = field(tree.getName(), tree.getTag(), tree.getType());
    if (tree.getLabel() == Label.REPEATED) {
      field.setLabel(FieldDescriptorProto.Label.LABEL_REPEATED);
    } else if (tree.getLabel() == Label.REQUIRED) {
      field.setLabel(FieldDescriptorProto.Label.LABEL_REQUIRED);
    }
    String fallback = tree.getDefaultValue();
    if (fallback != null) {
      field.setDefaultValue(
          tree.getType().equals("bytes")
              ? TextFormat.escapeBytes(
                  fallback.getBytes(java.nio.charset.StandardCharsets.ISO_8859_1))
              : fallback);
    }
    field.getOptionsBuilder().addAllUninterpretedOption(MetaParams.parse(tree.getOptions()));
    for (OptionElement option : tree.getOptions()) {
      if (option.getName().equals("packed")) {
        field.getOptionsBuilder().setPacked(option.getValue().equals("true"));
      }
    }
    return field;
  }

  private static FieldDescriptorProto.Builder field(String name, int number, String type) {
    FieldDescriptorProto.Builder field =
        FieldDescriptorProto.newBuilder()
            .setName(name)
            .setNumber(number)
            .setLabel(FieldDescriptorProto.Label.LABEL_OPTIONAL);
    FieldDescriptorProto.Type scalar = SCALARS.get(type);
    return scalar == null ? field.setTypeName(type) : field.setType(scalar);
  }
}
