package io.tenon.connect.it.archive;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tenon.connect.core.config.PluginVersion;
import io.tenon.connect.localstack.kafka.PluginArchive;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The archives' contents. */
class ArchiveIT {
  private static final Pattern CLASS_NAME =
      Pattern.compile("(com|org|net|io|okio|kotlin)/[\\w/$]+");

  static Stream<Arguments> archives() {
    return Stream.of(
        arguments(
            PluginArchive.suite(), "tables", List.of("source", "sink", "transform", "converter")),
        arguments(PluginArchive.converters(), "converters", List.of("converter")));
  }

  @ParameterizedTest
  @MethodSource("archives")
  void archiveHasTheLayoutOfConfluentHub(Path archive, String name, List<String> types)
      throws IOException {
    String folder = "tenon-kafka-connect-" + name + "-" + PluginVersion.CURRENT;
    assertThat(archive).hasFileName(folder + ".zip");
    assertThat(Files.size(archive)).isLessThan(120L << 20);
    assertThat(files(archive, ""))
        .contains(
            "manifest.json", "doc/README.md", "doc/LICENSE", "doc/NOTICE", "etc/debezium-avro.json")
        .allMatch(file -> file.matches("manifest\\.json|(lib|doc|etc)/.+"));
    JsonNode manifest = new ObjectMapper().readTree(read(archive, "manifest.json"));
    assertThat(
            String.join(
                "-",
                manifest.at("/owner/username").asText(),
                manifest.path("name").asText(),
                manifest.path("version").asText()))
        .isEqualTo(folder);
    assertThat(manifest.path("component_types")).extracting(JsonNode::asText).isEqualTo(types);
  }

  @ParameterizedTest
  @MethodSource("archives")
  void libHoldsOurJarsAndCreditedLibrariesAndNoneOfTheWorkers(Path archive) throws IOException {
    String credits = read(archive, "doc/THIRD-PARTY.md");

    assertThat(artifacts(archive))
        .noneMatch(artifact -> artifact.matches("(kafka|connect|slf4j|log4j).*"))
        .allMatch(
            artifact -> artifact.startsWith("tenon-") || credits.contains("`" + artifact + "`"));
  }

  @Test
  void commandsArchiveHasItsLicencesAndNeitherStreamsNorRocksDb() throws IOException {
    Path archive = PluginArchive.command();
    assertThat(archive).hasFileName("tenon-cli-" + PluginVersion.CURRENT + ".zip");
    assertThat(Files.size(archive)).isLessThan(35L << 20);
    assertThat(files(archive, ""))
        .contains(
            "bin/tenon",
            "doc/LICENSE",
            "doc/NOTICE",
            "doc/licenses/BSD.txt",
            "doc/licenses/MIT.txt")
        .allMatch(file -> file.matches("(bin|lib|doc)/.+"));
    String credits = read(archive, "doc/THIRD-PARTY.md");
    assertThat(artifacts(archive))
        .doesNotHaveDuplicates()
        .noneMatch(artifact -> artifact.matches(".*(streams|rocksdb|jdbc|clickhouse).*"))
        .allMatch(
            artifact -> artifact.startsWith("tenon-") || credits.contains("`" + artifact + "`"));
    assertThat(artifacts(PluginArchive.suite()))
        .doesNotHaveDuplicates()
        .doesNotContain("tenon-cli");
  }

  static Stream<Path> archivesWithTheManual() {
    return Stream.of(PluginArchive.suite(), PluginArchive.converters(), PluginArchive.command());
  }

  @ParameterizedTest
  @MethodSource("archivesWithTheManual")
  void linksOfTheManualStayInTheArchive(Path archive) throws IOException {
    List<String> files = files(archive, "doc/");
    for (String page : files.stream().filter(file -> file.endsWith(".md")).toList()) {
      assertThat(
              Pattern.compile("]\\((?!http)([^)#]+)")
                  .matcher(read(archive, "doc/" + page))
                  .results()
                  .map(link -> Path.of(page).resolveSibling(link.group(1)).normalize().toString())
                  .toList())
          .isSubsetOf(files);
    }
  }

  @Test
  void slimArchiveHasOnlyTheConvertersAndTheSuiteHasThemToo() throws IOException {
    List<String> slim = artifacts(PluginArchive.converters());

    assertThat(slim)
        .containsExactlyInAnyOrder(
            "tenon-connect-core",
            "tenon-converters",
            "antlr4-runtime",
            "avro",
            "caffeine",
            "jackson-core",
            "jackson-databind",
            "jackson-annotations",
            "jackson-dataformat-csv",
            "protobuf-java",
            "wire-schema-jvm",
            "wire-runtime-jvm",
            "okio-jvm",
            "kotlin-stdlib");
    assertThat(files(PluginArchive.converters(), "doc/licenses/")).contains("BSD.txt");
    assertThat(artifacts(PluginArchive.suite()))
        .containsAll(slim)
        .contains("tenon-connect-jdbc-lookup", "tenon-sql", "postgresql");
    assertThat(files(PluginArchive.suite(), "etc/")).contains("enriched-orders.json");
    assertThat(files(PluginArchive.suite(), "doc/licenses/")).contains("BSD.txt", "LGPL-2.1.txt");
  }

  @ParameterizedTest
  @MethodSource("archives")
  void everyLibraryIsReachedFromOurClasses(Path archive) throws IOException {
    Map<String, String> jarOfClass = new HashMap<>();
    Map<String, byte[]> unreached = new HashMap<>();
    try (ZipFile zip = new ZipFile(archive.toFile())) {
      for (String name : files(archive, "lib/")) {
        ZipInputStream jar =
            new ZipInputStream(zip.getInputStream(zip.getEntry(top(archive) + "lib/" + name)));
        for (ZipEntry entry = jar.getNextEntry(); entry != null; entry = jar.getNextEntry()) {
          if (entry.getName().endsWith(".class")) {
            jarOfClass.put(entry.getName(), name);
            unreached.put(entry.getName(), jar.readAllBytes());
          }
        }
      }
    }
    Set<String> used = new HashSet<>();
    Deque<String> named =
        new ArrayDeque<>(
            jarOfClass.keySet().stream().filter(name -> name.startsWith("io/tenon/")).toList());
    while (!named.isEmpty()) {
      String name = named.remove();
      byte[] code = unreached.remove(name);
      if (code != null) {
        used.add(jarOfClass.get(name));
        CLASS_NAME
            .matcher(new String(code, ISO_8859_1))
            .results()
            .forEach(found -> named.add(found.group() + ".class"));
      }
    }

    assertThat(used).containsExactlyInAnyOrderElementsOf(files(archive, "lib/"));
  }

  private static List<String> artifacts(Path archive) throws IOException {
    return files(archive, "lib/").stream().map(jar -> jar.replaceFirst("-\\d.*", "")).toList();
  }

  /**
   * Returns the file names under a folder. A file outside the archive's top folder keeps its full
   * path, so that the layout check fails on it.
   */
  private static List<String> files(Path archive, String folder) throws IOException {
    try (ZipFile zip = new ZipFile(archive.toFile())) {
      return zip.stream()
          .filter(entry -> !entry.isDirectory() && entry.getName().contains("/" + folder))
          .map(entry -> entry.getName().replace(top(archive) + folder, ""))
          .toList();
    }
  }

  private static String read(Path archive, String file) throws IOException {
    try (ZipFile zip = new ZipFile(archive.toFile())) {
      return new String(
          zip.getInputStream(zip.getEntry(top(archive) + file)).readAllBytes(), UTF_8);
    }
  }

  private static String top(Path archive) {
    return archive.getFileName().toString().replace(".zip", "/");
  }
}
