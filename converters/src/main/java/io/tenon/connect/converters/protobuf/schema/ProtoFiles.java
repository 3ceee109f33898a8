package io.tenon.connect.converters.protobuf.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.DescriptorProtos;
import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.google.protobuf.Descriptors.DescriptorValidationException;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.InvalidProtocolBufferException;
import com.squareup.wire.schema.Location;
import com.squareup.wire.schema.internal.parser.ProtoParser;
import io.tenon.connect.converters.data.DepthLimit;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.text.Whitespace;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Parses a {@code .proto} file and the files that it imports into protobuf-java's descriptors. */
public final class ProtoFiles {
  static final String DECIMAL_FILE = "confluent/type/decimal.proto";
  static final String META_FILE = "confluent/meta.proto";
  private static final String DECIMAL =
      """
      syntax = "proto3";
      package confluent.type;
      message Decimal { bytes value = 1; uint32 precision = 2; int32 scale = 3; }
      """;

  /**
   * Google's files are resources of protobuf-java and of this jar. Producers register no reference
   * to them.
   */
  private static final Pattern BUNDLED = Pattern.compile("google/\\w+/\\w+\\.proto");

  /** Clients in Go, Python and .NET register a file's descriptor as base64. */
  private static final Pattern SERIALIZED = Pattern.compile("[A-Za-z0-9+/]+=*");

  private final Map<String, String> references;
  private final Map<String, FileDescriptor> built = new HashMap<>();
  private final Set<String> missing = new LinkedHashSet<>();
  private final DepthLimit nesting = new DepthLimit("the chain of imports");

  private ProtoFiles(Map<String, String> references) {
    this.references = references;
    built.put(DescriptorProtos.getDescriptor().getName(), DescriptorProtos.getDescriptor());
  }

  /**
   * Throws {@link BadRecordException} if the text is not valid. An import that cannot be found does
   * no harm unless a field has one of its types, since many files are imported only for options.
   *
   * @param references the texts of other files, by the names that they are imported under
   */
  public static FileDescriptor parse(String text, Map<String, String> references) {
    return new ProtoFiles(references).build("schema.proto", text);
  }

  private FileDescriptor build(String name, String text) {
    FileDescriptorProto file = describe(name, text);
    FileDescriptorProto.Builder resolved =
        file.toBuilder().clearDependency().clearPublicDependency().clearWeakDependency();
    List<FileDescriptor> imports = new ArrayList<>();
    nesting.enter();
    for (int i = 0; i < file.getDependencyCount(); i++) {
      FileDescriptor imported = imported(file.getDependency(i));
      if (imported != null) {
        if (file.getPublicDependencyList().contains(i)) {
          resolved.addPublicDependency(imports.size());
        }
        resolved.addDependency(imported.getName());
        imports.add(imported);
      }
    }
    nesting.leave();
    try {
      return FileDescriptor.buildFrom(resolved.build(), imports.toArray(FileDescriptor[]::new));
    } catch (DescriptorValidationException | RuntimeException e) {
      throw invalid(name, e.getMessage());
    }
  }

  private @Nullable FileDescriptor imported(String name) {
    FileDescriptor file = built.get(name);
    String text = file == null ? textOf(name) : null;
    if (text != null) {
      file = build(name, text);
      built.put(name, file);
    }
    return file;
  }

  private @Nullable String textOf(String name) {
    if (name.equals(META_FILE)) {
      return null;
    } else if (name.equals(DECIMAL_FILE)) {
      return DECIMAL;
    } else if (references.containsKey(name)) {
      return references.get(name);
    }
    try (InputStream bundled =
        BUNDLED.matcher(name).matches() ? ProtoFiles.class.getResourceAsStream("/" + name) : null) {
      if (bundled != null) {
        return new String(bundled.readAllBytes(), UTF_8);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    missing.add(name);
    return null;
  }

  private FileDescriptorProto describe(String name, String text) {
    try {
      if (SERIALIZED.matcher(text).matches()) {
        return FileDescriptorProto.parseFrom(Base64.getDecoder().decode(text)).toBuilder()
            .setName(name)
            .build();
      }
      return FileDescriptions.of(
          name,
          ProtoParser.Companion.parse(Location.get(name), Whitespace.withoutByteOrderMark(text)));
    } catch (InvalidProtocolBufferException | RuntimeException e) {
      throw invalid(name, e.getMessage());
    } catch (StackOverflowError e) {
      // The parser has no limit of its own.
      throw DepthLimit.tooDeep(name);
    }
  }

  private BadRecordException invalid(String name, @Nullable String cause) {
    return new BadRecordException(
        name + " is not valid proto2 or proto3: " + cause + missingImports());
  }

  private String missingImports() {
    return missing.isEmpty() ? "" : "; it has no reference for the import of " + missing;
  }
}
