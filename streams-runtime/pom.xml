<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.tenon</groupId>
    <artifactId>tenon-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>tenon-streams-runtime</artifactId>
  <description>Kafka Streams and its clients, relocated so that they run beside any worker's own Kafka.</description>

  <dependencies>
    <!-- These two are optional so that no other module gets them under their original names.
         The worker supplies the compression libraries. -->
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka-streams</artifactId>
      <version>${streams.version}</version>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka-clients</artifactId>
      <version>${streams.version}</version>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>org.rocksdb</groupId>
      <artifactId>rocksdbjni</artifactId>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <!-- The jar is made in the compile phase, so that "mvn compile" and "mvn test" find its classes. -->
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <execution>
            <id>default-jar</id>
            <phase>compile</phase>
            <configuration>
              <forceCreation>true</forceCreation>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <version>3.6.2</version>
        <executions>
          <execution>
            <phase>compile</phase>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <createDependencyReducedPom>false</createDependencyReducedPom>
              <artifactSet>
                <includes>
                  <include>org.apache.kafka:*</include>
                </includes>
              </artifactSet>
              <filters>
                <filter>
                  <artifact>org.apache.kafka:*</artifact>
                  <excludes>
                    <!-- A worker would take the relocated config providers for plugins. -->
                    <exclude>META-INF/services/**</exclude>
                    <exclude>META-INF/MANIFEST.MF</exclude>
                    <exclude>org/apache/kafka/common/security/auth/AuthenticateCallbackHandler.class</exclude>
                    <exclude>org/apache/kafka/common/security/auth/SaslExtensions.class</exclude>
                    <exclude>org/apache/kafka/common/security/auth/SaslExtensionsCallback.class</exclude>
                    <exclude>org/apache/kafka/common/security/oauthbearer/OAuthBearerToken.class</exclude>
                    <exclude>org/apache/kafka/common/security/oauthbearer/OAuthBearerTokenCallback.class</exclude>
                    <exclude>org/apache/kafka/common/security/scram/ScramExtensionsCallback.class</exclude>
                  </excludes>
                </filter>
                <filter>
                  <!-- The clients' jar has the same two files. -->
                  <artifact>org.apache.kafka:kafka-streams</artifact>
                  <excludes>
                    <exclude>LICENSE</exclude>
                    <exclude>NOTICE</exclude>
                  </excludes>
                </filter>
              </filters>
              <!-- Relocating all of org.apache.kafka would also rename Kafka's system properties. -->
              <relocations>
                <relocation>
                  <pattern>org.apache.kafka.common</pattern>
                  <shadedPattern>io.tenon.shaded.kafka.common</shadedPattern>
                  <!-- A JAAS line names a login module of the worker's, which exchanges these types with the client. -->
                  <excludes>
                    <exclude>org.apache.kafka.common.security.auth.AuthenticateCallbackHandler</exclude>
                    <exclude>org.apache.kafka.common.security.auth.SaslExtensions</exclude>
                    <exclude>org.apache.kafka.common.security.auth.SaslExtensionsCallback</exclude>
                    <exclude>org.apache.kafka.common.security.oauthbearer.OAuthBearerToken</exclude>
                    <exclude>org.apache.kafka.common.security.oauthbearer.OAuthBearerTokenCallback</exclude>
                    <exclude>org.apache.kafka.common.security.scram.ScramExtensionsCallback</exclude>
                  </excludes>
                </relocation>
                <relocation>
                  <pattern>org.apache.kafka.clients</pattern>
                  <shadedPattern>io.tenon.shaded.kafka.clients</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>org.apache.kafka.streams</pattern>
                  <shadedPattern>io.tenon.shaded.kafka.streams</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>org.apache.kafka.server</pattern>
                  <shadedPattern>io.tenon.shaded.kafka.server</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>org.apache.kafka.shaded</pattern>
                  <shadedPattern>io.tenon.shaded.kafka.shaded</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>kafka/(kafka(?:-streams)?-version.properties)</pattern>
                  <shadedPattern>io/tenon/shaded/kafka/$1</shadedPattern>
                  <rawString>true</rawString>
                </relocation>
              </relocations>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
