(ns peer
  "core.async's go blocks, behind corobench's protocol for peers. A go block is resumed only
  through a channel, so each driver is a go block too, on a pool of one thread."
  (:require [clojure.core.async :refer [<! <!! >! chan go go-loop]]
            [clojure.string :as string])
  (:import [java.lang.management ManagementFactory MemoryPoolMXBean MemoryType]
           [java.util.concurrent Executors ThreadFactory])
  (:gen-class))

(set! *warn-on-reflection* true)

(defn create-executor
  "The executor factory of core.async 1.8 and later: one daemon thread for go blocks, and the
  default executor for any other workload."
  [workload]
  (when (= workload :core-async-dispatch)
    (Executors/newFixedThreadPool 1 (reify ThreadFactory
                                      (newThread [_ runnable]
                                        (doto (Thread. ^Runnable runnable) (.setDaemon true)))))))

(defn- require-single-thread
  "Exits with an error if go blocks run on several threads. Each block keeps its thread busy, so a
  larger pool starts another."
  []
  (let [blocks (vec (repeatedly 3 #(go (Thread/sleep 5) (Thread/currentThread))))
        thread-count (count (set (map <!! blocks)))]
    (when (> thread-count 1)
      (binding [*out* *err*]
        (println "go blocks ran on" thread-count "threads, expected 1: this core.async ignores"
                 "clojure.core.async.pool-size and clojure.core.async.executor-factory"))
      (System/exit 1))))

(defn- measure
  "Prints samples until the time is up. `iteration` gives a channel that gets [checksum count]."
  [{:keys [sample_ms total_ms]} iteration]
  (let [end (+ (System/nanoTime) (* total_ms 1000000))]
    (loop [start (System/nanoTime), iterations 1, before [0 0]]
      (let [[checksum values :as tally] (mapv + before (<!! (iteration)))
            elapsed (- (System/nanoTime) start)]
        (if (< elapsed (* sample_ms 1000000))
          (recur start (inc iterations) tally)
          (do (println "sample" iterations checksum values elapsed)
              (when (< (System/nanoTime) end)
                (recur (System/nanoTime) 1 [0 0]))))))))

(defn- live-heap
  "Live bytes as the collector counts them."
  []
  (System/gc)
  (reduce + (for [^MemoryPoolMXBean pool (ManagementFactory/getMemoryPoolMXBeans)
                  :when (= (.getType pool) MemoryType/HEAP)]
              (.getUsed (.getCollectionUsage pool)))))

;; A coroutine's handle is one unbuffered channel, on which it and its driver take turns.

(defn- keep-adding [port addend]
  (go-loop []
    (>! port (+ (<! port) addend))
    (recur)))

(defn- descend
  "A go block cannot park inside a function that it calls, so each level is a block of its own."
  [port levels counted]
  (if (= levels 1)
    (keep-adding port counted)
    (go (<! (descend port (dec levels) (inc counted))))))

(defn- round-trips [{:keys [batch] :as parameters} depth]
  (let [port (chan)]
    (descend port depth 1)
    (measure parameters
             #(go-loop [x 0, checksum 0]
                (if (< x batch)
                  (do (>! port x)
                      (recur (inc x) (+ checksum (<! port))))
                  [checksum x])))))

(defn- short-lived [port x]
  (go (>! port x)
      (inc (<! port))))

(defn- create [{:keys [batch] :as parameters}]
  (measure parameters
           #(let [port (chan)]
              (go-loop [x 0, checksum 0]
                (if (< x batch)
                  (let [result (short-lived port x)]
                    (>! port (<! port))
                    (recur (inc x) (+ checksum (<! result))))
                  [checksum x])))))

(defn- start-ring [live]
  (let [ports (mapv #(doto (chan) (keep-adding %)) (range live))]
    ;; The one thread takes blocks in order, so after this one all have parked.
    (<!! (go true))
    ports))

(defn- ring [{:keys [live laps] :as parameters}]
  (let [ports (start-ring live)
        turns (* live laps)]
    (measure parameters
             #(go-loop [turn 0, checksum 0]
                (if (< turn turns)
                  (let [port (nth ports (rem turn live))]
                    (>! port 1)
                    (recur (inc turn) (+ checksum (<! port))))
                  [checksum turn])))))

(defn- parked [{:keys [live]}]
  (start-ring 1)
  (let [before (live-heap)
        ports (start-ring live)
        bytes (- (live-heap) before)
        [checksum values] (<!! (go-loop [k 0, checksum 0]
                                 (if-let [port (get ports k)]
                                   (do (>! port 1)
                                       (recur (inc k) (+ checksum (- (<! port) k))))
                                   [checksum k])))]
    (println "note live heap only, with a channel as the handle")
    (println "sample" live checksum values bytes)))

(defn -main [family & pairs]
  (let [parameters (into {} (for [pair pairs
                                  :let [[name value] (string/split pair #"=")]]
                              [(keyword name) (Long/parseLong value)]))]
    (require-single-thread)
    (case family
      "switch" (round-trips parameters 1)
      "depth" (round-trips parameters (:depth parameters))
      "create" (create parameters)
      "ring" (ring parameters)
      "parked" (parked parameters))
    (flush)))
