# A report of 10 seconds, once a minute.
kubectl create cronjob report --image=busybox:1.37 --schedule='* * * * *' -- sleep 10
# Most of the first wait is skipped.
sleep 48
